//! Gives a feed its reader's follows, blocks and preferences.

use jishi_kernel::{Caller, Result, boxed};
use jishi_platform::cache::ReadyJson;
use jishi_posts::feed::{FeedQuery, FeedReader, FeedRequest, errors};
use jishi_posts::topic::TopicId;
use jishi_profiles::Profile;
use serde_json::Value;

use crate::App;

/// These three are extension fields of the profile.
const MUTED_TOPICS: &str = "muted_topics";
const PREFERRED_TOPICS: &str = "content_preferences";
const IS_PERSONALISED: &str = "personalised_feed";

fn topics_in(profile: &Profile, key: &str) -> Vec<TopicId> {
    profile.fields.extra.texts(key).iter().map(|name| TopicId::of(name)).collect()
}

fn preferred_topics(profile: &Profile) -> Vec<TopicId> {
    let topics = topics_in(profile, PREFERRED_TOPICS);
    let is_turned_off = || profile.fields.extra.values().get(IS_PERSONALISED) == Some(&Value::Bool(false));
    if topics.is_empty() || is_turned_off() { Vec::new() } else { topics }
}

#[boxed]
impl App {
    /// Returns the JSON of a page of posts. `profile` is the caller's own, if they are a member.
    pub async fn feed(
        &self,
        caller: Option<&Caller>,
        profile: Option<&Profile>,
        query: FeedQuery,
    ) -> Result<ReadyJson> {
        let viewer = caller.and_then(|caller| caller.member().ok());
        let request = query.check(viewer)?;
        if request.is_following {
            caller.ok_or_else(errors::following_without_member)?.member()?;
        }
        if let Some(shop_id) = request.shop_id() {
            self.sales.read_shop(shop_id).await?;
        }
        match profile {
            Some(profile) => self.members_feed(profile, &request).await,
            None => self.posts.feed(&FeedReader::default(), &request).await,
        }
    }

    async fn members_feed(&self, profile: &Profile, request: &FeedRequest) -> Result<ReadyJson> {
        let member_id = profile.id;
        let blocked_ids = self.social.blocked_by(member_id).await?;
        let followed_ids = match request.is_following {
            true => Some(self.social.followed_by(member_id).await?),
            false => None,
        };
        let mut reader = FeedReader {
            member_id: Some(member_id),
            blocked_ids: &blocked_ids,
            followed_ids: followed_ids.as_deref().unwrap_or_default(),
            ..FeedReader::default()
        };
        if request.is_general() {
            reader.muted_topics = topics_in(profile, MUTED_TOPICS);
            reader.preferred_topics = preferred_topics(profile);
        }
        self.posts.feed(&reader, request).await
    }
}
