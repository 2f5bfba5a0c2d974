//! Listing an inbox: the member's own notifications, merged with the announcements.

use std::cmp::Reverse;

use jishi_events::NotificationKind;
use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Id, Language, MemberId, NotificationId, Result, Timestamp};
use jishi_platform::db::Table;

use super::model::{Key, Notification};
use super::receipt;
use super::sources::Sources;
use super::store::MAX_PER_KIND;
use super::view::NotificationView;
use crate::Notifications;

#[derive(Debug, Request)]
#[request(query)]
pub struct NotificationQuery {
    /// Only this kind.
    kind: Field<NotificationKind>,
    #[request(flatten)]
    page: PageQuery,
}

impl Notifications {
    pub async fn list(
        &self,
        sources: &impl Sources,
        member_id: MemberId,
        language: Language,
        query: NotificationQuery,
    ) -> Result<Page<NotificationView>> {
        self.inbox_throttle.take(member_id.get())?;
        let mut problems = Problems::default();
        let kind = problems.optional("kind", query.kind);
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;
        self.page(sources, member_id, language, kind, &page).await
    }

    /// Like [`Self::list`], for code that walks the whole inbox.
    pub async fn page(
        &self,
        sources: &impl Sources,
        member_id: MemberId,
        language: Language,
        kind: Option<NotificationKind>,
        page: &PageRequest,
    ) -> Result<Page<NotificationView>> {
        let last = page.last_ranked()?;
        let mut views = self.own_views(sources, member_id, language, kind, page).await?;
        if matches!(kind, None | Some(NotificationKind::Announcement)) {
            let announcements = self.announcement_views(sources, member_id).await?;
            views.extend(
                announcements.into_iter().filter(|view| last.is_none_or(|last| view.position() < last)),
            );
        }
        views.sort_unstable_by_key(|view| Reverse(view.position()));
        Ok(page.page(views, NotificationView::position))
    }

    /// With its member. `None` if it was deleted, or is not shown now.
    pub async fn find(
        &self,
        sources: &impl Sources,
        id: NotificationId,
        language: Language,
    ) -> Result<Option<(MemberId, NotificationView)>> {
        let rows: Vec<Notification> =
            self.platform.db.all(Notification::select().and_eq(Notification::ID, id)).await?;
        let view = self.views(sources, &rows, language).await?.pop();
        Ok(rows.first().map(|row| row.key.member_id).zip(view))
    }

    /// Reads past the rows that are not shown, so that only the last page is short.
    async fn own_views(
        &self,
        sources: &impl Sources,
        member_id: MemberId,
        language: Language,
        kind: Option<NotificationKind>,
        page: &PageRequest,
    ) -> Result<Vec<NotificationView>> {
        let mut views = Vec::new();
        let mut last = page.last_ranked()?;
        let mut limit = page.rows_to_fetch();
        loop {
            let mut select = Notification::select()
                .and_eq(Key::MEMBER_ID, member_id)
                .and_eq_if_some(Notification::KIND, kind);
            if let Some((millis, id)) = last {
                let time = Timestamp::from_millis(millis);
                select = select
                    .and("created_at <= ? AND (created_at < ? OR id < ?)")
                    .bind(time)
                    .bind(time)
                    .bind(id);
            }
            let select = select.push(" ORDER BY created_at DESC, id DESC LIMIT ?").bind(limit);
            let rows: Vec<Notification> = self.platform.db.all(select).await?;
            views.extend(self.views(sources, &rows, language).await?);
            if (rows.len() as i64) < limit || views.len() as i64 >= page.rows_to_fetch() {
                return Ok(views);
            }
            last = rows.last().map(Notification::position);
            limit = MAX_PER_KIND.min(limit * 2);
        }
    }

    async fn views(
        &self,
        sources: &impl Sources,
        rows: &[Notification],
        language: Language,
    ) -> Result<Vec<NotificationView>> {
        let all_details = sources.details(rows).await?;
        let shown = rows.iter().zip(all_details).filter_map(|(row, details)| Some((row, details?)));
        Ok(shown
            .map(|(row, details)| NotificationView::new(row, details, language, &self.time_zone))
            .collect())
    }

    async fn announcement_views(
        &self,
        sources: &impl Sources,
        member_id: MemberId,
    ) -> Result<Vec<NotificationView>> {
        let wants_promotions = sources.wants_promotions(member_id).await?;
        let read_ids = receipt::read_ids(&self.platform.db, member_id).await?;
        let current = self.current().await?;
        let running = current.announcements(self.platform.clock.now(), wants_promotions);
        Ok(running.map(|each| NotificationView::of_announcement(each, read_ids.contains(&each.id))).collect())
    }
}
