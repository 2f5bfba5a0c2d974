//! One change to a post, and how it is stored with its body, uploads, poll, search terms and events.

use jishi_kernel::{Id, MediaId, Result, Timestamp};
use jishi_media::Holder;
use jishi_platform::Write;
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use super::{Content, ids_of, store};
use crate::body::{BodyText, WORKERS};
use crate::search::{Shift, terms_of};
use crate::status::ContentStatus;
use crate::{Posts, archive, lists, poll, report};

pub struct Revision {
    /// `None` for a new post.
    pub old: Option<Content>,
    pub new: Content,
    terms: Shift,
    /// The uploads in the body, if they may have changed.
    inline: Option<Vec<MediaId>>,
}

/// The title and body that search and uploads go by.
fn live_text(content: &Content) -> Option<(&str, &str)> {
    (content.post.status != ContentStatus::Deleted).then_some((&content.post.title, &content.body_html))
}

impl Posts {
    /// Does the work on the text, so that no transaction waits for it.
    pub(super) async fn prepare(&self, old: Option<Content>, new: Content) -> Result<Revision> {
        if old.as_ref().and_then(live_text) == live_text(&new) {
            return Ok(Revision { old, new, terms: Shift::default(), inline: None });
        }
        let read = move || {
            let (title, html) = live_text(&new).unwrap_or_default();
            let body = BodyText::of_stored(html);
            (terms_of(&format!("{title}\n{}", body.text())), body.uploads, new)
        };
        let (terms, inline, new) = WORKERS.run(read).await?;
        let terms = Shift::towards(&self.platform.db, old.as_ref().map(|old| old.post.id), terms).await?;
        self.indexing.take_many(new.post.author_id.get(), terms.new_terms())?;
        Ok(Revision { old, new, terms, inline: Some(inline) })
    }
}

impl Revision {
    pub async fn insert(&self, write: &mut Write) -> Result<()> {
        write.execute(store::insert(&self.new.post)).await?;
        store::put_body(write, &self.new).await?;
        self.save_parts(write).await
    }

    /// The post must be locked. `active_at` is as stored; an edit by the author also ends the body's rest.
    pub async fn update(&self, write: &mut Write, active_at: Timestamp, is_by_author: bool) -> Result<()> {
        let post = &self.new.post;
        write
            .execute(store::update(
                post,
                if is_by_author { active_at.max(post.updated_at) } else { active_at },
            ))
            .await?;
        let is_rewritten = self.differs_in(|content| &content.body_html);
        if is_rewritten || (is_by_author && post.status != ContentStatus::Deleted) {
            let was_archived = archive::forget(write, post.id).await?;
            if is_rewritten || was_archived {
                store::put_body(write, &self.new).await?;
            }
        }
        self.save_parts(write).await?;
        if post.is_erased() {
            report::forget_text(write, post.id).await?;
        }
        if self.differs_in(|content| &content.post.status) {
            for holder in [Holder::Post, Holder::PostBody] {
                holder
                    .of(post.id)
                    .set_hidden(write, post.status == ContentStatus::Hidden, post.updated_at)
                    .await?;
            }
            report::follow(write, post.id.get(), post.status, post.updated_at).await?;
        }
        Ok(())
    }

    fn differs_in<T: PartialEq>(&self, part: impl Fn(&Content) -> &T) -> bool {
        self.old.as_ref().is_some_and(|old| part(old) != part(&self.new))
    }

    async fn save_parts(&self, write: &mut Write) -> Result<()> {
        let (post, is_new) = (&self.new.post, self.old.is_none());
        if self.differs_in(|content| &content.media) || (is_new && post.media_count > 0) {
            Holder::Post
                .of(post.id)
                .hold_all(write, post.author_id, &ids_of(&self.new.media), post.updated_at)
                .await?;
        }
        if let Some(ids) = self.inline.as_ref().filter(|ids| !(is_new && ids.is_empty())) {
            Holder::PostBody.of(post.id).hold(write, post.author_id, ids, post.updated_at).await?;
        }
        poll::store::save(
            write,
            post,
            self.old.as_ref().and_then(|old| old.poll.as_ref()),
            self.new.poll.as_ref(),
        )
        .await?;
        self.terms.save(write, post.id, post.updated_at).await?;
        self.announce(write);
        Ok(())
    }

    fn changed_fields(&self) -> Vec<&'static str> {
        let fields = [
            ("body_html", self.differs_in(|content| &content.body_html)),
            ("cover_focus", self.differs_in(|content| &content.post.cover_focus)),
            ("media", self.differs_in(|content| &content.media)),
            ("pin", self.differs_in(|content| &content.post.pin)),
            ("poll", self.differs_in(|content| &content.poll)),
            ("section_id", self.differs_in(|content| &content.post.section_id)),
            ("status", self.differs_in(|content| &content.post.status)),
            ("summary", self.differs_in(|content| content.post.shown_summary())),
            ("title", self.differs_in(|content| &content.post.title)),
        ];
        fields.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }

    fn announce(&self, write: &mut Write) {
        let (old, post, fields) =
            (self.old.as_ref().map(|old| &old.post), &self.new.post, self.changed_fields());
        let kind = match (old.map(|old| old.status), post.status) {
            (None, _) => "jishi.post.published",
            (_, ContentStatus::Deleted) => "jishi.post.deleted",
            (Some(ContentStatus::Visible), ContentStatus::Hidden) => "jishi.post.hidden",
            (Some(ContentStatus::Hidden), ContentStatus::Visible) => "jishi.post.restored",
            _ => "jishi.post.changed",
        };
        let mut data = json!({"post_id": post.id, "member_id": post.author_id, "section_id": post.section_id, "version": post.version});
        if old.is_some() {
            data["fields"] = json!(fields);
        }
        let mut outdated = vec![Invalidation::of(post), Invalidation::of(&self.new)];
        // Lists hold only ids, so most edits leave them alone.
        if old.is_none() || fields.iter().any(|name| matches!(*name, "pin" | "section_id" | "status")) {
            let former = old.map(|old| old.section_id).filter(|id| *id != post.section_id);
            let touched = [lists::SITE, post.author_id.get(), post.section_id.get()]
                .into_iter()
                .chain(former.map(Id::get));
            outdated.extend(touched.map(lists::outdating));
        }
        if fields.contains(&"pin") || kind == "jishi.post.restored" {
            outdated.push(lists::outdating(lists::RANKINGS));
        }
        write.emit(
            outdated
                .into_iter()
                .fold(NewEvent::new(kind, post.subject(), post.updated_at, data), NewEvent::invalidating),
        );
    }
}
