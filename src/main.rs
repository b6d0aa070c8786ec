use std::process::ExitCode;

fn main() -> ExitCode {
    nudj::cli::main()
}
