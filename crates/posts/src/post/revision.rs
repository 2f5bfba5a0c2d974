//! One change to a post, and how it is stored with its body, uploads, poll, search terms and events.

use jishi_events::{Event, PostChanged, PostData, PostDeleted, PostHidden, PostPublished, PostRestored};
use jishi_kernel::{Id, MediaId, Result};
use jishi_media::Holder;
use jishi_platform::Write;
use jishi_platform::cache::Invalidation;
use jishi_platform::outbox::NewEvent;

use super::body_store;
use super::counters::Counters;
use super::model::{FullPost, ids_of};
use super::store::PostRow;
use crate::body::limits::WORKERS;
use crate::body::text::BodyText;
use crate::list_versions::CachedList;
use crate::report::model::ReportTarget;
use crate::search::index::{TermDiff, terms_of};
use crate::status::ContentStatus;
use crate::{Posts, poll, report};

pub struct Revision {
    /// `None` for a new post.
    old: Option<FullPost>,
    pub new: FullPost,
    terms: TermDiff,
    /// The uploads in the body, if they may have changed.
    inline_upload_ids: Option<Vec<MediaId>>,
}

/// The title and the body, from which the search terms and inline uploads are taken. A deleted post has none.
fn indexed_text(full: &FullPost) -> Option<(&str, &str)> {
    (full.post.status != ContentStatus::Deleted).then_some((&full.post.title, &full.body_html))
}

impl Posts {
    /// Parses the text before the transaction begins, so that no lock is held meanwhile.
    pub(super) async fn prepare_revision(&self, old: Option<FullPost>, new: FullPost) -> Result<Revision> {
        if old.as_ref().and_then(indexed_text) == indexed_text(&new) {
            return Ok(Revision { old, new, terms: TermDiff::default(), inline_upload_ids: None });
        }
        let parse = move || {
            let (title, html) = indexed_text(&new).unwrap_or_default();
            let body = BodyText::of_stored(html);
            let terms = terms_of(&format!("{title}\n{}", body.text()));
            (terms, body.uploads, new)
        };
        let (terms, upload_ids, new) = WORKERS.run(parse).await?;
        let terms =
            TermDiff::from_stored(&self.platform.db, old.as_ref().map(|old| old.post.id), terms).await?;
        self.indexing_throttle.take_many(new.post.author_id.get(), terms.added_count())?;
        Ok(Revision { old, new, terms, inline_upload_ids: Some(upload_ids) })
    }
}

impl Revision {
    pub async fn insert(&self, write: &mut Write) -> Result<()> {
        let post = &self.new.post;
        write.insert_row(&PostRow { post: post.clone(), counters: Counters::new(post.created_at) }).await?;
        body_store::save(write, &self.new).await?;
        self.save_parts(write).await
    }

    /// The post must be locked, and `counters` read under that lock. An edit by the author also brings an archived
    /// body back.
    pub async fn update(&self, write: &mut Write, mut counters: Counters, is_by_author: bool) -> Result<()> {
        let post = &self.new.post;
        if is_by_author {
            counters.active_at = counters.active_at.max(post.updated_at);
        }
        write.update_row(&PostRow { post: post.clone(), counters }).await?;
        let is_body_changed = self.differs_in(|full| &full.body_html);
        if is_body_changed || (is_by_author && post.status != ContentStatus::Deleted) {
            let was_archived = body_store::delete_archived(write, post.id).await?;
            if is_body_changed || was_archived {
                body_store::save(write, &self.new).await?;
            }
        }
        self.save_parts(write).await?;
        if post.is_erased() {
            report::store::erase_post_text(write, post.id).await?;
        }
        if self.differs_in(|full| &full.post.status) {
            let is_hidden = post.status == ContentStatus::Hidden;
            for holder in [Holder::Post, Holder::PostBody] {
                holder.of(post.id).set_hidden(write, is_hidden, post.updated_at).await?;
            }
            report::store::on_status_change(write, ReportTarget::Post(post.id), post.status, post.updated_at)
                .await?;
        }
        Ok(())
    }

    fn differs_in<T: PartialEq>(&self, part: impl Fn(&FullPost) -> &T) -> bool {
        self.old.as_ref().is_some_and(|old| part(old) != part(&self.new))
    }

    async fn save_parts(&self, write: &mut Write) -> Result<()> {
        let post = &self.new.post;
        let is_new = self.old.is_none();
        if self.differs_in(|full| &full.media) || (is_new && post.media_count > 0) {
            let ids = ids_of(&self.new.media);
            Holder::Post.of(post.id).hold_all(write, post.author_id, &ids, post.updated_at).await?;
        }
        if let Some(ids) = self.inline_upload_ids.as_ref().filter(|ids| !(is_new && ids.is_empty())) {
            Holder::PostBody.of(post.id).hold(write, post.author_id, ids, post.updated_at).await?;
        }
        let old_poll = self.old.as_ref().and_then(|old| old.poll.as_ref());
        poll::store::save(write, post, old_poll, self.new.poll.as_ref()).await?;
        self.terms.save(write, post.id, post.updated_at).await?;
        write.emit(self.event());
        self.invalidate_caches(write);
        Ok(())
    }

    fn changed_fields(&self) -> Vec<String> {
        let fields = [
            ("body_html", self.differs_in(|full| &full.body_html)),
            ("cover_focus", self.differs_in(|full| &full.post.cover_focus)),
            ("media", self.differs_in(|full| &full.media)),
            ("pin", self.differs_in(|full| &full.post.pin)),
            ("poll", self.differs_in(|full| &full.poll)),
            ("section_id", self.differs_in(|full| &full.post.section_id)),
            ("status", self.differs_in(|full| &full.post.status)),
            ("summary", self.differs_in(|full| full.post.effective_summary())),
            ("title", self.differs_in(|full| &full.post.title)),
        ];
        fields.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name.to_owned()).collect()
    }

    fn event(&self) -> NewEvent {
        let post = &self.new.post;
        let time = post.updated_at;
        let data = PostData {
            post_id: post.id,
            member_id: post.author_id,
            section_id: post.section_id,
            version: post.version,
            fields: self.changed_fields(),
        };
        match (self.old.as_ref().map(|old| old.post.status), post.status) {
            (None, _) => {
                let PostData { post_id, member_id, section_id, version, .. } = data;
                PostPublished { post_id, member_id, section_id, version }.at(time)
            }
            (_, ContentStatus::Deleted) => PostDeleted(data).at(time),
            (Some(ContentStatus::Visible), ContentStatus::Hidden) => PostHidden(data).at(time),
            (Some(ContentStatus::Hidden), ContentStatus::Visible) => PostRestored(data).at(time),
            _ => PostChanged(data).at(time),
        }
    }

    fn invalidate_caches(&self, write: &mut Write) {
        let post = &self.new.post;
        write.invalidate(Invalidation::of(post));
        write.invalidate(Invalidation::of(&self.new));

        // Lists hold only ids, so most edits do not change them.
        let is_pin_changed = self.differs_in(|full| &full.post.pin);
        let is_status_changed = self.differs_in(|full| &full.post.status);
        let old_section_id =
            self.old.as_ref().map(|old| old.post.section_id).filter(|id| *id != post.section_id);
        if self.old.is_none() || is_pin_changed || is_status_changed || old_section_id.is_some() {
            write.invalidate(CachedList::Site.invalidation());
            write.invalidate(CachedList::Author(post.author_id).invalidation());
            write.invalidate(CachedList::Section(post.section_id).invalidation());
        }
        if let Some(id) = old_section_id {
            write.invalidate(CachedList::Section(id).invalidation());
        }
        let is_restored = is_status_changed && post.status == ContentStatus::Visible;
        if is_pin_changed || is_restored {
            write.invalidate(CachedList::Rankings.invalidation());
        }
    }
}
