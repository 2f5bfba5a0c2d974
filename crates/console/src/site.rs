//! Every page, and who may see it. The menu is made of this list.

use futures_util::future::BoxFuture;
use jishi_kernel::Permission::{self, *};
use jishi_kernel::{Caller, Error, Result};

use self::Access::*;
use super::page::Page;
use super::pages::*;
use super::visit::Visit;

pub enum Access {
    Everyone,
    Needs(Permission),
    /// Or else the staff of a shop, who see only their own.
    InShop(Permission),
}

impl Access {
    pub fn check(&self, caller: &Caller) -> Result<()> {
        match self {
            Everyone => Ok(()),
            Needs(permission) => caller.require(*permission),
            InShop(permission) => caller.require_in_shop(*permission).map(drop),
        }
    }
}

pub struct Entry {
    /// Its group in the menu, or empty.
    pub group: &'static str,
    pub path: &'static str,
    pub access: Access,
    pub build: for<'a> fn(&'a Visit) -> BoxFuture<'a, Result<Page<'a>>>,
}

impl Entry {
    /// Of the item in the menu that it belongs to.
    pub fn name(&self) -> &'static str {
        self.path.split('/').nth(1).unwrap_or("overview")
    }

    pub fn is_in_menu_of(&self, caller: &Caller) -> bool {
        let is_no_use = self.path.is_empty() && caller.shop().is_some();
        !self.group.is_empty() && !is_no_use && self.access.check(caller).is_ok()
    }
}

/// Whether a link to `path`, written as it is in [`ENTRIES`], would show the caller a page.
pub fn is_open_to(caller: &Caller, path: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.path == path && entry.access.check(caller).is_ok())
}

async fn missing(_: &Visit) -> Result<Page<'_>> {
    Err(Error::NotFound("no such page".into()))
}

macro_rules! entries {
    ($($group:literal $path:literal $access:expr => $build:path,)*) => {
        &[$(Entry { group: $group, path: $path, access: $access, build: |visit| Box::pin($build(visit)) }),*]
    };
}

pub const ENTRIES: &[Entry] = entries![
    "top" "" Everyone => overview::show,
    "members" "/members" Needs(ReadMembers) => members::list,
    "" "/members/{id}" Needs(ReadMembers) => member::show,
    "" "/members/{id}/history" Needs(ReadAudit) => member::history,
    "" "/members/{id}/points" Needs(ReadPoints) => points::ledger,
    "members" "/tags" Needs(ReadMembers) => tags::list,
    "members" "/bulk-edits" Needs(EditMembers) => bulk_edits::list,
    "" "/bulk-edits/new" Needs(EditMembers) => bulk_edits::prepare,
    "" "/bulk-edits/{id}" Needs(EditMembers) => bulk_edits::show,
    "members" "/imports" Needs(EditMembers) => imports::list,
    "" "/imports/members.xlsx" Needs(EditMembers) => imports::members_template,
    "" "/imports/shops.xlsx" Needs(EditMembers) => imports::shops_template,
    "" "/imports/{id}" Needs(EditMembers) => imports::show,
    "" "/imports/{id}/refused.csv" Needs(EditMembers) => imports::refusals,
    "content" "/sections" Needs(ReadContent) => sections::list,
    "" "/sections/{id}" Needs(ReadContent) => sections::show,
    "content" "/posts" Needs(ReadContent) => posts::list,
    "" "/posts/{id}" Needs(ReadContent) => posts::show,
    "" "/posts/{id}/cover" Needs(ReadContent) => posts::cover,
    "" "/media/{id}" Needs(ReadContent) => posts::upload,
    "content" "/comments" Needs(ReadContent) => comments::list,
    "content" "/reports" Needs(ReadContent) => reports::queue,
    "content" "/words" Needs(ManageRules) => words::show,
    "commerce" "/shops" Needs(ReadOrders) => shops::list,
    "" "/shops/{id}" InShop(ReadOrders) => shops::show,
    "commerce" "/sales" InShop(ReadOrders) => sales::list,
    "" "/sales/{id}" InShop(ReadOrders) => sales::show,
    "" "/sales/{id}/orders.csv" InShop(ReadOrders) => sales::export,
    "commerce" "/orders" Needs(ReadOrders) => orders::list,
    "" "/orders/{id}" InShop(ReadOrders) => orders::show,
    "commerce" "/payments" Needs(ReadOrders) => payments::list,
    "commerce" "/redeem" InShop(RedeemVouchers) => redeem::till,
    "settings" "/fields" Needs(ManageRules) => fields::list,
    "" "/fields/{key}" Needs(ManageRules) => fields::show,
    "settings" "/tiers" Needs(ManageRules) => tiers::show,
    "settings" "/service-keys" Needs(ManageAccess) => keys::list,
    "" "/service-keys/{id}" Needs(ManageAccess) => keys::show,
    "settings" "/sinks" Needs(ManageSystem) => sinks::list,
    "" "/sinks/{id}" Needs(ManageSystem) => sinks::show,
    "settings" "/operators" Needs(ManageAccess) => operators::list,
    "settings" "/jobs" Needs(ManageSystem) => jobs::list,
    "settings" "/reconciliation" Needs(ManageSystem) => jobs::reconciliation,
    "settings" "/audit" Needs(ReadAudit) => audit::list,
    "settings" "/maintenance" Needs(ManageSystem) => maintenance::show,
    "" "/me" Everyone => operators::me,
    "" "/{*rest}" Everyone => missing,
];
