//! The `skewstream` binary.

#[global_allocator]
static ALLOCATOR: skewstream::cost::CountingAllocator = skewstream::cost::CountingAllocator;

fn main() -> std::process::ExitCode {
    skewstream_cli::run(std::env::args_os(), None).into()
}
