//! Tokens belong to accounts, and members to profiles. Knowing who calls takes both.

use jishi_accounts::AccessToken;
use jishi_kernel::{Caller, Error, MemberId, Permission, Result};

use crate::App;

impl App {
    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        let caller = self.tokens.identify(token)?;
        if let Caller::Member(id) = caller {
            self.profiles
                .find(id)
                .await?
                .ok_or(Error::Unauthenticated("the token's member does not exist"))?;
        }
        Ok(caller)
    }

    pub async fn mint_token(&self, caller: &Caller, member_id: MemberId) -> Result<AccessToken> {
        caller.require(Permission::MintTokens)?;
        self.profiles.find(member_id).await?.ok_or(Error::NotFound("member"))?;
        self.tokens.mint(member_id)
    }
}
