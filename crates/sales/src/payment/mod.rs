//! The record of money that was received, and of what must be paid back. Jishi moves no money itself.

pub mod model;
mod pay_back;
pub mod read;
pub mod store;
