//! The service, and the check of a text.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Caller, Error, MemberId, Permission, Result, Timestamp, boxed};
use jishi_media::Media;
use jishi_platform::Platform;
use jishi_platform::db::Sql;
use jishi_platform::limits::RateLimit;
use jishi_posts::Posts;
use jishi_profiles::Profiles;
use jishi_wechat::Wechat;
use jishi_wechat::api::{Api, Scene, Suggestion};
use url::Url;

use super::pieces::pieces_of;
use crate::settings::Settings;

/// About 240,000 characters. A longer text is left to a person.
const MAX_PIECES: usize = 100;
/// All members share the quota at WeChat. Beyond this, a text costs one call and is left to a person.
const PIECES_PER_DAY: RateLimit = RateLimit {
    name: "content_check",
    what: "checks of texts",
    max_uses: 2000,
    window: Duration::from_secs(24 * 3600),
};

/// In the order of severity: the worst outcome of a thing's parts is its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Passed,
    /// WeChat has yet to push its verdict on an image.
    Waiting,
    /// WeChat asks for a person, or cannot judge.
    Doubtful,
    Risky,
}

impl From<Option<Suggestion>> for Outcome {
    fn from(suggestion: Option<Suggestion>) -> Self {
        match suggestion {
            Some(Suggestion::Pass) => Self::Passed,
            Some(Suggestion::Review) | None => Self::Doubtful,
            Some(Suggestion::Risky) => Self::Risky,
        }
    }
}

/// A member whose content WeChat can judge.
pub(super) struct Writer {
    pub member_id: MemberId,
    pub openid: String,
}

pub struct ContentCheckState {
    pub is_on: bool,
    /// Images need `public_url`, and the settings of pushed events.
    pub checks_images: bool,
    pub waiting_count: i64,
    pub oldest_since: Option<Timestamp>,
}

pub struct ContentChecks {
    pub(super) platform: Platform,
    pub(super) posts: Arc<Posts>,
    pub(super) profiles: Arc<Profiles>,
    pub(super) media: Arc<Media>,
    wechat: Arc<Wechat>,
    pub(super) is_on: bool,
    /// Where WeChat fetches uploads. `None` if it could not, or could not push its verdicts.
    pub(super) public_url: Option<Url>,
}

#[boxed]
impl ContentChecks {
    pub(crate) fn new(
        platform: &Platform,
        settings: &Settings,
        posts: &Arc<Posts>,
        profiles: &Arc<Profiles>,
        media: &Arc<Media>,
        wechat: &Arc<Wechat>,
    ) -> Arc<Self> {
        let is_on = settings.wechat_content_check && wechat.api.is_some();
        if is_on {
            posts.require_content_check();
        }
        Arc::new(Self {
            platform: platform.clone(),
            posts: posts.clone(),
            profiles: profiles.clone(),
            media: media.clone(),
            wechat: wechat.clone(),
            is_on,
            public_url: settings.wechat.public_url.clone().filter(|_| wechat.events.is_some()),
        })
    }

    pub async fn state(&self, caller: &Caller) -> Result<ContentCheckState> {
        caller.require(Permission::ReadContent)?;
        let count = Sql::new("SELECT COUNT(*) FROM wechat_check WHERE target_id > 0");
        Ok(ContentCheckState {
            is_on: self.is_on,
            checks_images: self.is_on && self.public_url.is_some(),
            waiting_count: self.platform.db.one(count).await?.unwrap_or(0),
            oldest_since: self.oldest_since().await?,
        })
    }

    pub(super) async fn oldest_since(&self) -> Result<Option<Timestamp>> {
        self.platform
            .db
            .one(Sql::new("SELECT created_at FROM wechat_check ORDER BY created_at LIMIT 1"))
            .await
    }

    pub(super) fn api(&self) -> Result<&Api> {
        self.wechat.api.as_ref().ok_or_else(|| Error::internal("WeChat is not set up"))
    }

    /// `None` for a member without an openid.
    pub(super) async fn writer(&self, member_id: MemberId) -> Result<Option<Writer>> {
        let openid = jishi_accounts::account::openid_of(&self.platform.db, member_id).await?;
        Ok(openid.map(|openid| Writer { member_id, openid }))
    }

    pub(super) async fn check_text(&self, writer: &Writer, scene: Scene, text: &str) -> Result<Outcome> {
        let pieces = pieces_of(text);
        if pieces.len() > MAX_PIECES {
            return Ok(Outcome::Doubtful);
        }
        let mut worst = Outcome::Passed;
        for piece in pieces {
            let Some(suggestion) = self.api()?.check_text(&writer.openid, scene, piece).await? else {
                return Ok(Outcome::Doubtful);
            };
            worst = worst.max(Some(suggestion).into());
            if worst == Outcome::Risky {
                break;
            }
            // Counted after the call, so that the tries during an outage cost the member nothing.
            match self.platform.limits.acquire(&[PIECES_PER_DAY.for_subject(writer.member_id)]).await {
                Err(Error::RateLimited { .. }) => return Ok(Outcome::Doubtful),
                counted => counted?,
            }
        }
        Ok(worst)
    }
}
