//! A Redis behind a cloud's proxy, or with a user who may not do everything.
