fn main() -> std::process::ExitCode {
    surefoot::main()
}
