use std::process::ExitCode;

/// Importing and indexing make millions of small allocations on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    drafts_tui::cli::main()
}
