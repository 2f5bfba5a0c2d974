//! A MySQL as clouds run it: behind a proxy, read-only, with limits, or with a user who may not do everything.
