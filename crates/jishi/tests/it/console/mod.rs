//! The console, over plain HTTP.

mod figures;
mod forms;
mod glossary;
mod imports;
mod roles;
mod tab;
