//! Imports and jobs leave SQLite's one writer to orders and payments.
