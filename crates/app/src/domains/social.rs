//! Follows and blocks, and the lists and ratings that posts make: of topics and of shops.

use std::sync::{Arc, LazyLock};

use jishi_kernel::message::CatalogueEntry;
use jishi_kernel::{Actor, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_social::RelationList;

use crate::App;
use crate::community::ratings::{self, SalesRatings};
use crate::domain::{Domain, Erasure, MemberTable, OnErasure, OnExport, ReconcileContext};
use crate::export_field::ExportField;
use crate::services::Services;

pub struct SocialDomain;

#[boxed]
impl Domain for SocialDomain {
    fn migrations(&self) -> &'static [Migration] {
        &[jishi_social::MIGRATION, jishi_sales::shop::REVIEWS_MIGRATION]
    }

    fn member_tables(&self) -> &'static [MemberTable] {
        &[
            MemberTable {
                name: "social_relation",
                columns: &["member_id", "other_member_id"],
                export: OnExport::Field("following"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "social_member",
                columns: &["member_id"],
                export: OnExport::Omitted("It holds only counts of follows and blocks"),
                erasure: OnErasure::Kept("Its counts become 0, and it refuses a follow that was under way"),
            },
            MemberTable {
                name: "social_erasure",
                columns: &["member_id"],
                export: OnExport::Omitted("It exists only after an erasure"),
                erasure: OnErasure::Kept("It holds only ids, and is deleted with the last relation"),
            },
            MemberTable {
                name: "posts_topic_post",
                columns: &["author_id"],
                export: OnExport::Omitted("It repeats the topics of their posts"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "posts_shop_post",
                columns: &["author_id"],
                export: OnExport::Omitted("It repeats the shops and stars of their posts"),
                erasure: OnErasure::Deleted,
            },
            MemberTable {
                name: "sales_review",
                columns: &["member_id"],
                export: OnExport::Omitted("It repeats the stars of their posts"),
                erasure: OnErasure::Deleted,
            },
        ]
    }

    fn messages(&self) -> &'static [CatalogueEntry] {
        static BOTH: LazyLock<Vec<CatalogueEntry>> = LazyLock::new(|| {
            [jishi_social::errors::CATALOGUE, jishi_posts::feed::errors::CATALOGUE].concat()
        });
        &BOTH
    }

    async fn subscribe(&self, _: &Services) -> Result<()> {
        Ok(())
    }

    fn jobs(&self, services: &Services) -> Vec<Job> {
        let mut jobs = services.social.jobs();
        jobs.push(services.posts.rating_job());
        jobs
    }

    async fn reconcile(&self, context: &ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
        jishi_social::reconcile(context.platform, run).await?;
        jishi_posts::feed::reconcile(context.platform, &SalesRatings, run).await?;
        ratings::reconcile(context.platform, run).await
    }

    async fn export_member(&self, app: &Arc<App>, _: &Actor, id: MemberId) -> Result<Vec<ExportField>> {
        let field =
            |name, list| {
                ExportField::paged(name, app, move |app, page| async move {
                    app.social.list(list, id, page).await
                })
            };
        Ok(vec![field("following", RelationList::Following), field("blocks", RelationList::Blocks)])
    }

    async fn erase_member(&self, write: &mut Write, erasure: &Erasure<'_>) -> Result<()> {
        jishi_social::begin_erasure(write, erasure.member_id).await
    }

    async fn finish_erasure(&self, app: &App, id: MemberId) {
        app.social.continue_erasure(id).await;
    }
}
