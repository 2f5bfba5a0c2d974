//! Every page, and who may see it. The menu is made from this list.

use jishi_kernel::Permission::*;
use jishi_kernel::Result;

use crate::context::Context;
use crate::errors;
use crate::page::{Page, PageBuilder};
use crate::pages::*;
use crate::route::Access::*;
use crate::route::Route;

async fn not_found(_: &Context) -> Result<Page<'_>> {
    Err(errors::no_page())
}

macro_rules! routes {
    ($($group:literal $path:literal $access:expr => $build:path,)*) => {
        pub const ROUTES: &[Route] = &[$(Route { group: $group, path: $path, access: $access }),*];
        /// In the order of [`ROUTES`].
        pub const BUILDERS: &[PageBuilder] = &[$(|context| Box::pin($build(context))),*];
    };
}

routes![
    "top" "" Everyone => overview::show,
    "members" "/members" Needs(ReadMembers) => members::list,
    "" "/members/{id}" Needs(ReadMembers) => member::show,
    "" "/members/{id}/history" Needs(ReadAudit) => member_history::show,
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
    "commerce" "/redeem" InShop(RedeemVouchers) => redeem::show,
    "settings" "/fields" Needs(ManageRules) => fields::list,
    "" "/fields/{key}" Needs(ManageRules) => fields::show,
    "settings" "/tiers" Needs(ManageRules) => tiers::show,
    "settings" "/service-keys" Needs(ManageAccess) => service_keys::list,
    "" "/service-keys/{id}" Needs(ManageAccess) => service_keys::show,
    "settings" "/sinks" Needs(ManageSystem) => sinks::list,
    "" "/sinks/{id}" Needs(ManageSystem) => sinks::show,
    "settings" "/operators" Needs(ManageAccess) => operators::list,
    "settings" "/jobs" Needs(ManageSystem) => jobs::list,
    "settings" "/reconciliation" Needs(ManageSystem) => reconciliation::show,
    "settings" "/audit" Needs(ReadAudit) => audit::list,
    "settings" "/maintenance" Needs(ManageSystem) => maintenance::show,
    "" "/me" Everyone => operators::me,
    "" "/{*rest}" Everyone => not_found,
];
