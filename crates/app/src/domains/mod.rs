//! The list of domains. Start-up, migrations, jobs, reconciliation, a member's export and their erasure all read it.

mod accounts;
mod comments;
mod content_checks;
mod ip_regions;
mod media;
mod notifications;
mod platform;
mod points;
mod posts;
mod profiles;
mod sales;
mod search;
mod sinks;
mod social;
mod statistics;
mod transfer;
mod wechat;
mod wechat_messages;
mod words;

use std::sync::LazyLock;

use jishi_kernel::message::CatalogueEntry;
use jishi_platform::db::Migration;

use crate::domain::{Domain, MemberTable};

/// In the order in which an erasure takes its locks. Add a new domain before `StatisticsDomain`, whose subscriber must
/// start last.
///
/// Sales come before accounts, since they read the phone that accounts then delete. Profiles come last, so that the
/// audit record of the erasure follows the clearing of the earlier ones.
pub(crate) const DOMAINS: &[&dyn Domain] = &[
    &sales::SalesDomain,
    &accounts::AccountsDomain,
    &points::PointsDomain,
    &posts::PostsDomain,
    &comments::CommentsDomain,
    &social::SocialDomain,
    &notifications::NotificationsDomain,
    &search::SearchDomain,
    &wechat::WechatDomain,
    &wechat_messages::WechatMessagesDomain,
    &content_checks::ContentChecksDomain,
    &media::MediaDomain,
    &words::WordsDomain,
    &sinks::SinksDomain,
    &transfer::TransferDomain,
    &statistics::StatisticsDomain,
    &ip_regions::IpRegionsDomain,
    &platform::PlatformDomain,
    &profiles::ProfilesDomain,
];

/// In the order in which they apply. A new one takes the next number. Never edit one that was released.
pub fn migrations() -> &'static [Migration] {
    static SORTED: LazyLock<Vec<Migration>> = LazyLock::new(|| {
        let mut all = Vec::from_iter(DOMAINS.iter().flat_map(|domain| domain.migrations()).copied());
        all.sort_unstable_by_key(|migration| migration.name);
        all
    });
    &SORTED
}

pub fn member_tables() -> Vec<MemberTable> {
    DOMAINS.iter().flat_map(|domain| domain.member_tables()).copied().collect()
}

/// Every message of this crate and of the crates below it.
pub fn catalogue() -> Vec<CatalogueEntry> {
    let mut all = [jishi_kernel::errors::CATALOGUE, crate::errors::CATALOGUE].concat();
    all.extend(DOMAINS.iter().flat_map(|domain| domain.messages()));
    all
}
