//! One caller cannot take what the others need.
