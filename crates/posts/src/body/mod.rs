//! A post's rich text: what may stay in it, and what it says.

mod appearance;
pub mod clean;
mod colour;
mod css;
mod embeds;
mod hiding;
pub mod limits;
pub mod pacing;
mod parse;
#[cfg(test)]
mod paste_tests;
pub mod plain;
pub mod portable;
mod rewrite;
mod sanitiser;
mod symbols;
pub mod text;
