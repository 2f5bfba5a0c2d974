//! Signing in with WeChat, linking it to a member, and forgetting it. WeChat is called before any transaction.

use std::net::IpAddr;
use std::time::Duration;

use jishi_accounts::account::{self, Account, AccountChanges, Details, DetailsPatch, Handle, IdentityKind};
use jishi_accounts::wechat::{self, WechatLogin};
use jishi_accounts::{errors, sessions};
use jishi_kernel::{Actor, Caller, Error, MemberId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::limits::{RateLimit, network};
use jishi_profiles::errors::member_erased;
use jishi_wechat::WechatError;
use jishi_wechat::api::Api;

use super::merge::{LockedPair, Newcomer};
use super::{SignedIn, holdings};
use crate::App;
use crate::callers::{AllowedStatus, check_status};
use crate::handles::save_accounts;

/// A good code is given back, so that a crowd behind one address is not throttled.
const BAD_CODES: RateLimit = RateLimit {
    name: "wechat_code_address",
    what: "bad WeChat codes from this address",
    max_uses: 600,
    window: Duration::from_secs(60),
};
/// WeChat charges for each.
const PHONE_LOOKUPS: RateLimit = RateLimit {
    name: "wechat_phone_member",
    what: "phones from WeChat in a day",
    max_uses: 10,
    window: Duration::from_secs(24 * 3600),
};

fn refusal(field: &str, error: WechatError) -> Error {
    match error {
        WechatError::BadCode => Error::invalid(field, errors::bad_wechat_code()),
        WechatError::BlockedUser => errors::blocked_by_wechat(),
        other => other.into(),
    }
}

#[boxed]
impl App {
    pub async fn sign_in_by_wechat(&self, address: Option<IpAddr>, login: WechatLogin) -> Result<SignedIn> {
        let handles = self.identify_by_wechat(address, login).await?;
        let signed_in = retrying(|| async {
            let mut write = self.platform.write().await?;
            let member = self.find_or_create_member(&mut write, &handles, address).await?;
            let actor = Actor { caller: Caller::Member(member.member_id), address };
            if !member.is_new {
                // A unionid may be new, and a member who was found by it, or by a tombstone, lacks the openid.
                self.save_wechat(&mut write, &actor, member.member_id, &handles).await?;
            }
            let tokens = self.begin_session(write, &actor, &Idempotency::NONE, member.member_id).await?;
            Ok(SignedIn { tokens, is_new_member: member.is_new })
        })
        .await?;
        self.record_region(signed_in.tokens.member_id, address).await;
        Ok(signed_in)
    }

    /// For a member who signed in another way. Paying needs their openid.
    pub async fn link_wechat(
        &self,
        actor: &Actor,
        token: &str,
        id: MemberId,
        login: WechatLogin,
    ) -> Result<Account> {
        actor.caller.require_self(id)?;
        let handles = self.identify_by_wechat(actor.address, login).await?;
        retrying(|| async {
            let holder =
                self.platform.db.one(handles[0].select_holder()).await?.filter(|holder| *holder != id);
            let merge = match holder {
                Some(holder_id) => Some((holder_id, self.prepare_merge(holder_id, id).await?)),
                None => None,
            };
            let mut write = self.platform.write().await?;
            let account = match &merge {
                Some((holder_id, orders)) => {
                    Box::pin(self.take_wechat_from(&mut write, (id, actor), *holder_id, orders, &handles))
                        .await?
                }
                None => self.save_wechat(&mut write, actor, id, &handles).await?,
            };
            if account.details.handle(IdentityKind::WechatOpenid).as_ref() != handles.first() {
                return Err(Error::Contended("another member has just taken the openid".into()));
            }
            if let Some(session_id) = self.tokens.session_of(token) {
                sessions::require_live(&mut write, session_id).await?;
            }
            self.sessions.commit(write).await?;
            if let Some(holder_id) = holder {
                self.finish_merge(holder_id).await;
            }
            Ok(account)
        })
        .await
    }

    /// An app that signs everyone in with WeChat as it opens has made such a newcomer for this person.
    async fn take_wechat_from(
        &self,
        write: &mut Write,
        (id, actor): (MemberId, &Actor),
        holder_id: MemberId,
        orders: &jishi_sales::Erasure,
        handles: &[Handle],
    ) -> Result<Account> {
        let wanted = DetailsPatch::from_iter(handles.iter().cloned());
        let LockedPair { other, mut changes, .. } = self.lock_pair(write, id, holder_id, &wanted).await?;
        if write.one(handles[0].select_holder().for_update()).await? != Some(holder_id) {
            return Err(Error::Contended("the openid has just left its member".into()));
        }
        check_status(Some(other.profile.fields.status), AllowedStatus::AlsoDeactivated)?;
        let account = changes.account(holder_id);
        if account.details.phone.is_some() || holdings::has_any(write, &account).await? {
            return Err(errors::wechat_in_use());
        }
        let newcomer = Newcomer { account, profile: &other, orders };
        self.absorb(write, &mut changes, newcomer, (id, actor), handles).await?;
        Ok(changes.account(id))
    }

    async fn save_wechat(
        &self,
        write: &mut Write,
        actor: &Actor,
        id: MemberId,
        handles: &[Handle],
    ) -> Result<Account> {
        self.profiles.lock(write, id).await?;
        let mut changes = AccountChanges::lock(write, id, &handles.iter().cloned().collect()).await?;
        if self.stage_wechat(&mut changes, id, handles) {
            save_accounts(&self.platform, write, &changes, actor, None).await?;
        }
        Ok(changes.account(id))
    }

    /// Removes the openid, the unionid and a phone that only WeChat has told us, and signs the member out.
    /// Returns the member who had the openid.
    ///
    /// A hash of the openid stays, so that a member who signs in again finds their points and vouchers.
    pub async fn withdraw_wechat_consent(&self, openid: &str) -> Result<Option<MemberId>> {
        let handle = IdentityKind::WechatOpenid.of(openid);
        let actor = Actor { caller: Caller::Job("wechat".into()), address: None };
        retrying(|| async {
            let Some(id) = self.platform.db.one(handle.select_holder()).await? else { return Ok(None) };
            let mut write = self.platform.write().await?;
            let profile = match self.profiles.lock(&mut write, id).await {
                Err(error) if error.is_same_conflict(&member_erased()) => return Ok(None),
                locked => locked?,
            };
            let mut changes = AccountChanges::lock(&mut write, id, &DetailsPatch::default()).await?;
            let old = changes.account(id).details;
            if old.wechat_openid.as_deref() != Some(openid) {
                return Ok(None);
            }
            let phone = old.phone.clone().filter(|_| !old.is_phone_from_wechat);
            profile.set_has_phone(&mut write, phone.is_some(), &actor, None).await?;
            let details = Details {
                phone,
                is_phone_from_wechat: false,
                wechat_openid: None,
                wechat_unionid: None,
                ..old
            };
            changes.stage(id, details, &self.platform.clock);
            save_accounts(&self.platform, &mut write, &changes, &actor, None).await?;
            let now = write.now();
            account::leave_tombstone(&mut write, id, &handle, now).await?;
            sessions::end_all(&mut write, &actor, id, None).await?;
            self.sessions.commit(write).await.map(|()| Some(id))
        })
        .await
    }

    fn wechat_sign_in_api(&self) -> Result<&Api> {
        self.wechat.api.as_ref().ok_or_else(errors::wechat_sign_in_not_configured)
    }

    /// The openid, and then any unionid.
    async fn identify_by_wechat(&self, address: Option<IpAddr>, login: WechatLogin) -> Result<Vec<Handle>> {
        let code = login.check()?;
        let api = self.wechat_sign_in_api()?;
        let limit = [BAD_CODES.for_subject(network(address))];
        self.platform.limits.acquire(&limit).await?;
        let answer = api.code_to_session(&code).await;
        if !matches!(answer, Err(WechatError::BadCode)) {
            self.platform.limits.release(&limit).await?;
        }
        let identity = answer.map_err(|error| refusal("code", error))?;
        wechat::handles(identity.openid, identity.unionid)
    }

    pub(super) async fn phone_from_wechat(&self, id: MemberId, code: &str) -> Result<String> {
        let api = self.wechat_sign_in_api()?;
        let limit = [PHONE_LOOKUPS.for_subject(id)];
        self.platform.limits.acquire(&limit).await?;
        let answer = api.phone_number(code).await;
        if !matches!(answer, Ok(_) | Err(WechatError::BadCode)) {
            // An outage must not use up the member's day.
            self.platform.limits.release(&limit).await?;
        }
        let number = answer.map_err(|error| refusal("wechat_code", error))?;
        wechat::phone(&number.country_code, &number.pure_phone_number)
    }
}
