//! Reading the files that users save.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// A file's text as UTF-8, if a byte order mark says what it is in. Any other file passes as it is.
pub fn decoded(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}
