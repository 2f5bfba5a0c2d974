//! Posts and comments name their authors by id, and this looks up their current nicknames and avatars.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use jishi_kernel::{MemberId, Result};
use jishi_posts::{Author, Authors};
use jishi_profiles::Profiles;

pub struct ProfileAuthors(pub Arc<Profiles>);

impl Authors for ProfileAuthors {
    fn find<'a>(&'a self, ids: &'a [MemberId]) -> BoxFuture<'a, Result<Vec<Author>>> {
        Box::pin(async move {
            let profiles = self.0.find_many(ids).await?;
            let authors = ids.iter().zip(&profiles).map(|(&id, profile)| {
                let fields =
                    profile.as_ref().map(|profile| &profile.fields).filter(|fields| !fields.has_left);
                let nickname = fields.and_then(|fields| fields.nickname.clone());
                Author { id, nickname, avatar_url: fields.and_then(|fields| fields.avatar_url.clone()) }
            });
            Ok(authors.collect())
        })
    }

    fn changes(&self) -> u64 {
        self.0.changes()
    }
}
