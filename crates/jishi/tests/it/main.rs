//! The product as its users meet it. Tests that need MySQL and Redis are ignored by plain `cargo test`;
//! `scripts/test` runs them.

#![allow(clippy::unwrap_used)]

/// Registers the test bodies of a module. Each takes a [`harness::World`] of its own.
macro_rules! stacks {
    ($(both: $($both:ident),+;)? $(sqlite: $($sqlite:ident),+;)? $(mysql: $($mysql:ident),+;)?) => {
        stacks!(@module sqlite, Embedded, cfg(test), $($($both)+)? $($($sqlite)+)?);
        stacks!(@module mysql, Standard, ignore = "needs MySQL and Redis; run scripts/test", $($($both)+)? $($($mysql)+)?);
    };
    (@module $module:ident, $stack:ident, $attribute:meta, $($name:ident)*) => {
        mod $module {$(
            #[test]
            #[$attribute]
            fn $name() {
                crate::harness::World::test(crate::harness::Stack::$stack, async |world| super::$name(world).await);
            }
        )*}
    };
}

mod access;
mod accounts;
mod addresses;
mod backups;
mod banners;
mod batcher;
mod brokers;
mod bulk_edits;
mod bulk_work;
mod buyer_limits;
mod cache;
mod clock_jumps;
mod codes;
mod comments;
mod commits;
mod community_model;
mod console;
mod conventions;
mod counters;
mod cut_over;
mod demo;
mod drafts;
mod drills;
mod earning;
mod events;
mod exports;
mod fair_shares;
mod favorites;
mod feeds;
mod fields;
mod filters;
mod gate;
mod grpc;
mod harness;
mod histories;
mod history;
mod idempotency;
mod ids;
mod import;
mod import_forms;
mod issuer;
mod jobs;
mod keys;
mod ledgers;
mod mainland;
mod manual;
mod media;
mod members;
mod migrations;
mod mini_programs;
mod moderation;
mod monitoring;
mod mysql_limits;
mod mysql_plans;
mod negotiation;
mod nginx;
mod notifications;
mod operators;
mod outages;
mod payments;
mod personal_data;
mod points;
mod points_books;
mod polls;
mod posts;
mod privacy;
mod protection;
mod public_lists;
mod quotas;
mod race;
mod reconcile;
mod redis_limits;
mod regions;
mod releases;
mod returns;
mod review_queue;
mod rewinds;
mod sale_edits;
mod sales;
mod schema;
mod search;
mod sections;
mod serve;
mod sessions;
mod shards;
mod shop_reviews;
mod shops;
mod sinks;
mod sms;
mod social;
mod sqlite_log;
mod stats;
mod streams;
mod subscribers;
mod takedowns;
mod tiers;
mod tls;
mod tokens;
mod topics;
mod vouchers;
mod wechat;
mod wechat_sign_in;
mod words;
mod write_behind;
