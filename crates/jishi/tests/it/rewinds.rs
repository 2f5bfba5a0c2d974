//! The database goes back in time, or its files are replaced.
