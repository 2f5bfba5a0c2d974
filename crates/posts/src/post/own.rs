//! A member's list of their own posts.

use jishi_kernel::input::{Field, Problems, Request, one_of};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Caller, Id, MemberId, PostId, Result, boxed};
use jishi_platform::db::Sql;
use serde_json::json;

use super::model::Post;
use super::store;
use super::view::PostItem;
use crate::Posts;
use crate::status::ContentStatus;

const LISTED: [ContentStatus; 3] = [ContentStatus::Visible, ContentStatus::Pending, ContentStatus::Hidden];

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct OwnPostQuery {
    /// `visible`, `pending` or `hidden`. By default all three.
    status: Field<ContentStatus>,
    #[request(flatten)]
    page: PageQuery,
}

#[boxed]
impl Posts {
    /// Lists the newest first. The posts come from the database, so that a decision shows at once.
    pub async fn list_own(
        &self,
        caller: &Caller,
        member_id: MemberId,
        query: OwnPostQuery,
    ) -> Result<Page<PostItem>> {
        caller.require_self(member_id)?;
        let mut problems = Problems::default();
        let wanted = problems.optional_with("status", query.status, |status| one_of(json!(status), &LISTED));
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;

        let sections = self.sections().await?;
        let statuses =
            Vec::from_iter(LISTED.into_iter().filter(|status| wanted.is_none_or(|one| one == *status)));
        // One range of the index for each status. With IN, the database would sort all the member's posts.
        let mut select = Sql::new("");
        for (position, status) in statuses.iter().enumerate() {
            select = select
                .push(if position == 0 { "" } else { " UNION ALL " })
                .push("SELECT id FROM (SELECT id FROM posts_post /*! FORCE INDEX (idx_author) */ WHERE author_id = ?")
                .bind(member_id)
                .push(" AND status = ? AND id < ?")
                .bind(*status)
                .bind(page.last.unwrap_or(i64::MAX));
            if *status == ContentStatus::Visible && !sections.hidden_ids.is_empty() {
                select = select.push(" AND section_id NOT IN").push_list(sections.hidden_ids.iter().copied());
            }
            select = select.push(" ORDER BY id DESC LIMIT ?) AS newest").bind(page.rows_to_fetch());
        }
        let select = select.push(" ORDER BY id DESC LIMIT ?").bind(page.rows_to_fetch());
        let ids: Vec<PostId> = self.platform.db.all(select).await?;
        let Page { items: ids, next_cursor } = page.page(ids, |id| id.get());
        let mut posts: Vec<Post> = store::find(&self.platform.db, &ids).await?;
        posts.retain(|post| statuses.contains(&post.status));
        posts.sort_unstable_by_key(|post| std::cmp::Reverse(post.id));
        let items = self.post_items(&Vec::from_iter(&posts), &sections, Some(member_id)).await?;
        Ok(Page { items, next_cursor })
    }
}
