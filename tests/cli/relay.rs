//! A relay in front of a server on this machine, which can count, change and drop what passes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::deadline::DEADLINE;

/// In HTTP/1.0 a reply is in one piece, and ends the connection.
pub fn pass_on(port: u16, request: &str) -> String {
    let mut stream = TcpStream::connect_timeout(&([127, 0, 0, 1], port).into(), DEADLINE).unwrap();
    set_deadlines(&stream);
    let mut reply = String::new();
    let request = request.replacen(" HTTP/1.1\r\n", " HTTP/1.0\r\n", 1);
    stream
        .write_all(request.as_bytes())
        .and_then(|()| stream.read_to_string(&mut reply))
        .expect("the server did not reply");
    reply.replacen("HTTP/1.1 ", "HTTP/1.0 ", 1)
}

fn set_deadlines(stream: &TcpStream) {
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.set_write_timeout(Some(DEADLINE)).unwrap();
}

/// Gives the reply to a request, and can ask the server for one. An empty reply drops the connection.
type Handler = Box<dyn FnMut(&str, &dyn Fn(&str) -> String) -> String + Send>;

pub struct Relay {
    pub port: u16,
    state: Arc<Mutex<(Handler, Vec<String>)>>,
}

impl Relay {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let handler: Handler = Box::new(|request, server| server(request));
        let relay =
            Self { port: listener.local_addr().unwrap().port(), state: Arc::new(Mutex::new((handler, Vec::new()))) };
        let state = Arc::downgrade(&relay.state);
        // Nothing waits for this thread, so its wait for a connection needs no deadline.
        std::thread::spawn(move || {
            for (mut stream, state) in listener.incoming().map_while(|stream| stream.ok().zip(state.upgrade())) {
                set_deadlines(&stream);
                let (request, mut state) = (read_request(&stream), state.lock().unwrap());
                state.1.push(request.split(' ').next().unwrap().to_owned());
                let _ = stream.write_all(state.0(&request, &|request| pass_on(server_port, request)).as_bytes());
            }
        });
        relay
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/tasks/", self.port)
    }

    pub fn handle(&self, handler: impl FnMut(&str, &dyn Fn(&str) -> String) -> String + Send + 'static) {
        self.state.lock().unwrap().0 = Box::new(handler);
    }

    pub fn pass_all(&self) {
        self.handle(|request, server| server(request));
    }

    /// The methods of the requests since this was last asked.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().1)
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut request).is_ok_and(|bytes| bytes > 2) {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut request);
    request
}

/// `headers` each end in a line break.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.0 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}
