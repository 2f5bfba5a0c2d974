//! The console, over plain HTTP.

mod figures;
mod forms;
mod glossary;
mod imports;
mod repeats;
mod roles;
mod tab;
