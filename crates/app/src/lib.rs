//! What spans domains, and the order in which everything starts.

mod authors;
mod callers;
pub mod community;
pub mod demo;
mod domain;
mod domains;
mod download;
mod erasure;
pub mod errors;
mod export_field;
mod handles;
mod history;
pub mod ip_regions;
mod members;
pub mod notifications;
mod official_account;
mod phone_check;
mod points;
pub mod reconcile;
mod redeemed_reviews;
mod rewards;
pub mod schema;
pub mod search;
mod services;
mod settings;
mod sign_in;
mod staff;
mod start;
pub mod subject_names;
pub mod takedown;
mod uploads;
pub mod vouchers;
pub mod wechat;

use std::ops::Deref;
use std::sync::Arc;

use jishi_accounts::codes::Codes;
use jishi_accounts::issuer::Issuer;
use jishi_accounts::keys::Keys;
use jishi_accounts::operators::Operators;
use jishi_accounts::sessions::Sessions;
use jishi_accounts::tokens::Tokens;

pub use crate::callers::AllowedStatus;
pub use crate::domain::{MemberTable, OnErasure, OnExport};
pub use crate::domains::{catalogue, member_tables, migrations};
pub use crate::download::PersonalData;
pub use crate::erasure::Confirmation;
pub use crate::members::NewMember;
pub use crate::points::Overview;
pub use crate::services::Services;
pub use crate::settings::Settings;
pub use crate::sign_in::SignedIn;

/// A serving instance. It also has the fields of its [`Services`].
pub struct App {
    services: Services,
    pub codes: Arc<Codes>,
    pub sessions: Sessions,
    pub keys: Keys,
    pub operators: Operators,
    tokens: Arc<Tokens>,
    issuer: Option<Issuer>,
    /// Set only by the start that generated it. It cannot be shown again.
    pub new_admin_token: Option<String>,
    /// Only `--demo` sets it.
    demo: Option<demo::Demo>,
}

impl Deref for App {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}
