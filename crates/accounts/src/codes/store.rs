//! The table of unused codes, which holds one for each phone.

use jishi_kernel::Timestamp;
use jishi_platform::db::{Sql, Table};

const MAX_WRONG_GUESSES: i64 = 5;

#[derive(Table)]
#[table("accounts_code")]
pub struct CodeRow {
    #[column(key)]
    pub phone: String,
    pub code_hash: String,
    pub wrong_guesses: i64,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The hash of the phone's code, if that can still be used.
pub fn select_usable_hash(phone: &str, now: Timestamp) -> Sql {
    Sql::new("SELECT code_hash FROM accounts_code")
        .and_eq(CodeRow::PHONE, phone)
        .and_compare(CodeRow::EXPIRES_AT, ">", now)
        .and_compare(CodeRow::WRONG_GUESSES, "<", MAX_WRONG_GUESSES)
}

pub fn count_wrong_guess(phone: &str, now: Timestamp) -> Sql {
    CodeRow::update()
        .push(" SET wrong_guesses = wrong_guesses + 1")
        .set(CodeRow::UPDATED_AT, now)
        .and_eq(CodeRow::PHONE, phone)
}

pub fn delete(phone: &str) -> Sql {
    CodeRow::delete().and_eq(CodeRow::PHONE, phone)
}
