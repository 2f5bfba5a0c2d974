//! A member binds a phone, with a code that was sent to it or with WeChat's button.

use jishi_accounts::account::{AccountChanges, BoundAccount, Details, DetailsPatch, IdentityKind};
use jishi_accounts::codes::{CodeAttempt, NewPhone, PhoneEvidence};
use jishi_accounts::{errors, sessions};
use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Caller, Error, MemberId, Result, SessionId, boxed};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_profiles::LockedProfile;

use super::holdings;
use super::merge::{LockedPair, Newcomer};
use crate::App;
use crate::callers::{AllowedStatus, check_status};
use crate::handles::save_accounts;

struct Binding<'a> {
    actor: &'a Actor,
    member_id: MemberId,
    session_id: Option<SessionId>,
    phone: String,
    /// `None` if WeChat has vouched for the phone.
    attempt: Option<CodeAttempt>,
}

impl Binding<'_> {
    fn patch(&self) -> DetailsPatch {
        DetailsPatch::from_iter([IdentityKind::Phone.of(&self.phone)])
    }
}

#[boxed]
impl App {
    /// Binds a phone to the member, in place of any other.
    pub async fn set_own_phone(
        &self,
        actor: &Actor,
        token: &str,
        member_id: MemberId,
        new: NewPhone,
    ) -> Result<BoundAccount> {
        actor.caller.require_self(member_id)?;
        let (phone, attempt) = match self.codes.read_new_phone(new)? {
            PhoneEvidence::Sms(attempt) => (attempt.phone.clone(), Some(attempt)),
            PhoneEvidence::WechatCode(code) => (self.phone_from_wechat(member_id, &code).await?, None),
        };
        let binding = Binding { actor, member_id, session_id: self.tokens.session_of(token), phone, attempt };
        retrying(|| async {
            let holder = self.platform.db.one(IdentityKind::Phone.of(&binding.phone).select_holder()).await?;
            match holder.filter(|holder| *holder != member_id) {
                Some(holder) => Box::pin(self.bind_held_phone(&binding, holder)).await,
                None => self.bind_free_phone(&binding).await,
            }
        })
        .await
    }

    /// Its commit uses the code up.
    async fn begin_binding(&self, binding: &Binding<'_>) -> Result<Write> {
        match &binding.attempt {
            Some(attempt) => self.codes.redeem(attempt).await,
            None => self.platform.write().await,
        }
    }

    async fn bind_free_phone(&self, binding: &Binding<'_>) -> Result<BoundAccount> {
        let mut write = self.begin_binding(binding).await?;
        let profile = self.profiles.lock(&mut write, binding.member_id).await?;
        let changes = AccountChanges::lock(&mut write, binding.member_id, &binding.patch()).await?;
        require_live_session(&mut write, binding).await?;
        self.commit_phone(write, binding, profile, changes).await
    }

    async fn commit_phone(
        &self,
        mut write: Write,
        binding: &Binding<'_>,
        profile: LockedProfile,
        mut changes: AccountChanges,
    ) -> Result<BoundAccount> {
        let &Binding { actor, member_id, session_id, .. } = binding;
        let mut problems = Problems::default();
        let old = changes.account(member_id).details;
        let mut details = changes.merge(member_id, &binding.patch(), &mut problems);
        problems.finish()?;
        let was_known = old.phone == details.phone && !old.is_phone_from_wechat;
        details.is_phone_from_wechat = binding.attempt.is_none() && !was_known;
        changes.own_session = session_id;
        changes.stage(member_id, details, &self.platform.clock);
        save_accounts(&self.platform, &mut write, &changes, actor, None).await?;
        profile.set_has_phone(&mut write, true, actor, None).await?;
        self.sessions.commit(write).await?;
        Ok(BoundAccount { account: changes.account(member_id), tokens: None })
    }

    /// Only a newcomer from WeChat may take a phone that another member holds.
    async fn bind_held_phone(&self, binding: &Binding<'_>, holder_id: MemberId) -> Result<BoundAccount> {
        let orders = self.prepare_merge(binding.member_id, holder_id).await?;
        let mut write = self.begin_binding(binding).await?;
        let LockedPair { own, other, mut changes } =
            self.lock_pair(&mut write, binding.member_id, holder_id, &binding.patch()).await?;
        require_live_session(&mut write, binding).await?;
        let account = changes.account(binding.member_id);
        let holder = changes.account(holder_id);
        if holder.details.phone.as_ref() != Some(&binding.phone) {
            return Err(Error::Contended("the phone has just left its member".into()));
        }
        if !may_be_one_person(&account.details, &holder.details) {
            return Err(Error::invalid("phone", errors::taken()));
        }
        check_status(Some(other.profile.fields.status), AllowedStatus::AlsoDeactivated)?;

        if holdings::has_any(&mut write, &account).await? {
            if other.profile.fields.nickname.is_some() || holdings::has_any(&mut write, &holder).await? {
                return Err(errors::both_accounts_in_use());
            }
            // The holder has only the phone, so that is all that has to move.
            let details = Details { phone: None, is_phone_from_wechat: false, ..holder.details };
            changes.stage(holder_id, details, &self.platform.clock);
            other.set_has_phone(&mut write, false, binding.actor, None).await?;
            return self.commit_phone(write, binding, own, changes).await;
        }

        let kinds = [IdentityKind::WechatOpenid, IdentityKind::WechatUnionid];
        let handles = Vec::from_iter(kinds.into_iter().filter_map(|kind| account.details.handle(kind)));
        let actor = Actor { caller: Caller::Member(holder_id), address: binding.actor.address };
        let newcomer = Newcomer { account, profile: &own, orders: &orders };
        self.absorb(&mut write, &mut changes, newcomer, (holder_id, &actor), &handles).await?;
        let tokens = self.sessions.begin(&mut write, &actor, &Idempotency::NONE, holder_id).await?;
        self.sessions.commit(write).await?;
        self.finish_merge(binding.member_id).await;
        Ok(BoundAccount { account: changes.account(holder_id), tokens: Some(tokens) })
    }
}

async fn require_live_session(write: &mut Write, binding: &Binding<'_>) -> Result<()> {
    match binding.session_id {
        Some(session_id) => sessions::require_live(write, session_id).await,
        None => Ok(()),
    }
}

/// The caller came by WeChat and has no phone, and the holder has no other WeChat account.
fn may_be_one_person(own: &Details, holder: &Details) -> bool {
    let has_other_unionid = own.wechat_unionid.is_some() && holder.wechat_unionid.is_some();
    own.wechat_openid.is_some() && own.phone.is_none() && holder.wechat_openid.is_none() && !has_other_unionid
}
