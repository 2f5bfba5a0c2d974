//! Write-behind: a posting is answered 202 once Redis has it, and settled from a stream.

mod check;
mod enqueue;
pub mod gate;
mod mode;
pub mod queue;
