//! WeChat's checks of text and images.

use jishi_kernel::boxed;
use serde::Deserialize;
use serde_json::json;

use super::client::Api;
use crate::error::Result;

/// The most that one call checks.
pub const MAX_TEXT_CHARS: usize = 2500;
/// The openid is not of this mini-program, or its user has not opened it in the last two hours.
const UNUSABLE_OPENID: [&str; 2] = ["40003", "61010"];
const IMAGE: u8 = 2;

/// Where the content appears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scene {
    Profile = 1,
    Comment = 2,
    Forum = 3,
}

/// In the order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suggestion {
    Pass,
    Review,
    Risky,
}

impl Suggestion {
    /// A word that is not documented is left to a person.
    pub(crate) fn parse(word: &str) -> Self {
        match word {
            "pass" => Self::Pass,
            "risky" => Self::Risky,
            _ => Self::Review,
        }
    }
}

#[derive(Deserialize)]
struct TextReply {
    result: TextResult,
}

#[derive(Deserialize)]
struct TextResult {
    suggest: String,
}

#[derive(Deserialize)]
struct MediaReply {
    trace_id: String,
}

#[boxed]
impl Api {
    /// Takes at most [`MAX_TEXT_CHARS`]. Returns `None` if WeChat does not judge for this `openid`.
    pub async fn check_text(&self, openid: &str, scene: Scene, text: &str) -> Result<Option<Suggestion>> {
        let body = json!({"content": text, "version": 2, "scene": scene as u8, "openid": openid});
        let reply = unless_unusable::<TextReply>(self.post("/wxa/msg_sec_check", &body).await);
        let reply = self.health.record("check_text", reply)?;
        Ok(reply.map(|reply| Suggestion::parse(&reply.result.suggest)))
    }

    /// WeChat fetches `url`, and pushes its verdict within 30 minutes. Returns the `trace_id` of that event, or
    /// `None` if WeChat does not judge for this `openid`.
    pub async fn check_image(&self, openid: &str, scene: Scene, url: &str) -> Result<Option<String>> {
        let body = json!({"media_url": url, "media_type": IMAGE, "version": 2, "scene": scene as u8, "openid": openid});
        let reply = unless_unusable::<MediaReply>(self.post("/wxa/media_check_async", &body).await);
        Ok(self.health.record("check_image", reply)?.map(|reply| reply.trace_id))
    }
}

fn unless_unusable<T>(reply: Result<T>) -> Result<Option<T>> {
    match reply {
        Err(error) if error.is(&UNUSABLE_OPENID) => Ok(None),
        reply => reply.map(Some),
    }
}
