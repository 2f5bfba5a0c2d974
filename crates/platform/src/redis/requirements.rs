//! The rights that Jishi needs of Redis, and what it says when one is missing. docs/requirements.md lists the same.

use std::sync::atomic::Ordering;

use redis::RedisError;

use super::{Redis, unbroken};

impl Redis {
    /// The command that allows all that Jishi needs.
    pub(super) fn grant_command(&self) -> String {
        let prefix = &self.0.settings.prefix.0;
        // Redis 6.2 counts all of `CLUSTER` as dangerous.
        format!("ACL SETUSER {} ~{prefix}:* &{prefix}:* +@all -@dangerous +info +cluster|slots", self.user())
    }

    pub(super) fn warn_of_refused(&self, commands: &[String]) {
        if !commands.is_empty() {
            tracing::warn!(
                "Redis refuses commands that queued sales, write-behind points, shared rate limits or its event \
                 stream need; run ACL SETUSER {} +{}",
                self.user(),
                commands.join(" +")
            );
        }
    }

    /// Whether this instance hears of the others' writes at once, and not only from the outbox.
    pub fn has_channel(&self) -> bool {
        !self.0.is_channel_refused.load(Ordering::Relaxed) && unbroken(&self.0.link.read()).is_some()
    }

    /// Warns only of the first refusal in a row.
    pub(crate) fn disable_channel(&self, refusal: &RedisError) {
        if !self.0.is_channel_refused.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "Redis refuses the channel ({refusal}), so a write shows on other instances within 2 s and not at \
                 once; run ACL SETUSER {} &{}:* +publish +subscribe",
                self.user(),
                self.0.settings.prefix.0
            );
        }
    }

    pub(crate) fn enable_channel(&self) {
        if self.0.is_channel_refused.swap(false, Ordering::Relaxed) {
            tracing::info!("Redis allows the channel now");
        }
    }

    fn user(&self) -> &str {
        self.servers().and_then(|servers| servers.user()).unwrap_or("default")
    }
}

/// Whether the user may not do this, or the server has switched the command off. Asking again does not help.
pub(crate) fn is_refusal(error: &RedisError) -> bool {
    let text = error.to_string();
    // Within a script, the words depend on Redis's version.
    let phrases = ["The user executing the script", "ACL failure", "unknown command"];
    error.code() == Some("NOPERM") || phrases.iter().any(|phrase| text.contains(phrase))
}
