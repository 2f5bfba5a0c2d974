//! An operator's password, and the sessions that it opens. A session is read from the database on each
//! request, so a change of role or status holds at once.

use std::net::IpAddr;
use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::{Actor, Caller, Error, Id, Result};
use jishi_platform::Write;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::limits::{Limit, network};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Operator, OperatorStatus, Operators, audit, model, password, store};
use crate::secret::{self, TokenForm};

const TOKEN: TokenForm = TokenForm("jso");
const LIFETIME: Duration = Duration::from_secs(12 * 3600);
const WINDOW: Duration = Duration::from_secs(15 * 60);
/// The tight limit is on the pair, so that a stranger at one address cannot lock an operator out.
const PER_NAME_AND_ADDRESS: Limit =
    Limit { name: "password_pair", what: "wrong passwords", most: 5, window: WINDOW };
const PER_NAME: Limit =
    Limit { name: "password_name", what: "wrong passwords for this name", most: 50, window: WINDOW };
pub(super) const PER_ADDRESS: Limit =
    Limit { name: "password_address", what: "wrong passwords from this address", most: 50, window: WINDOW };
fn wrong() -> Error {
    Error::Unauthenticated("the username or the password is wrong".into())
}

#[derive(Deserialize, ToSchema)]
pub struct SignIn {
    #[serde(default)]
    #[schema(value_type = String, required)]
    username: Field<String>,
    #[serde(default)]
    #[schema(value_type = String, required, format = Password)]
    password: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Deserialize, ToSchema)]
pub struct PasswordChange {
    #[serde(default)]
    #[schema(value_type = String, required, format = Password)]
    current_password: Field<String>,
    #[serde(default)]
    #[schema(value_type = String, required, format = Password, min_length = 12, max_length = 128)]
    new_password: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct OperatorSession {
    pub access_token: String,
    #[schema(example = "Bearer")]
    pub token_type: &'static str,
    /// Seconds.
    pub expires_in: u64,
    pub operator: Operator,
}

impl Operators {
    /// `None` if the token does not have the form of an operator's.
    pub async fn identify(&self, token: &str) -> Result<Option<Caller>> {
        let Some((session_id, secret)) = TOKEN.read(token) else { return Ok(None) };
        let find = store::select_signed_in(session_id, secret::hash(secret), self.platform.clock.now());
        let operator = self.platform.db.one(find).await?;
        let operator =
            operator.ok_or(Error::Unauthenticated("the session has ended; sign in again".into()))?;
        Ok(Some(as_caller(&operator, session_id)))
    }

    pub async fn sign_in(&self, address: Option<IpAddr>, request: SignIn) -> Result<OperatorSession> {
        let mut problems = Problems::new(&request.unknown);
        let username =
            problems.required_with("username", request.username, |name| model::username(name.trim().into()));
        let password = problems.required_with("password", request.password, Ok);
        let (username, password) = problems.finish_with(|| username.zip(password))?;
        let checked = self.check_password(address, &username, password).await?.ok_or_else(wrong)?;

        let (session_id, secret) = (self.platform.ids.next_raw()?, secret::generate());
        let operator = retrying(|| async {
            let ((mut write, operator), now) =
                (self.lock_as_checked(&checked).await?, self.platform.clock.now());
            let (id, hash) = (operator.id.get(), secret::hash(&secret));
            let row = [session_id.into(), id.into(), hash.into(), (now + LIFETIME).into(), now.into()];
            let target = "accounts_operator_session (id, operator_id, secret_hash, expires_at, created_at)";
            write.insert(target, vec![row]).await?;
            let actor = Actor { caller: as_caller(&operator, session_id), address };
            write.audit(audit(&actor, "operator.signed_in", operator.id));
            write.commit().await.map(|()| operator)
        })
        .await?;
        let access_token = TOKEN.write(session_id, &secret);
        Ok(OperatorSession { access_token, token_type: "Bearer", expires_in: LIFETIME.as_secs(), operator })
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        let sql = Sql::new("DELETE FROM accounts_operator_session WHERE id = ?");
        self.platform.db.execute(sql.bind(caller.operator()?.session_id)).await.map(drop)
    }

    /// Ends the operator's other sessions.
    pub async fn change_password(&self, actor: &Actor, change: PasswordChange) -> Result<()> {
        let Operator { username, .. } = self.read(&actor.caller, actor.caller.operator()?.id).await?;
        let mut problems = Problems::new(&change.unknown);
        let current = problems.required_with("current_password", change.current_password, Ok);
        let new = problems.required_with("new_password", change.new_password, password::rule);
        let (current, new) = problems.finish_with(|| current.zip(new))?;
        let wrong = Error::invalid("current_password", Invalid::new("wrong_password", "is wrong"));
        let checked = self.check_password(actor.address, &username, current).await?.ok_or(wrong)?;
        let password_hash = password::hash(new).await?;
        retrying(|| async {
            let (write, old) = self.lock_as_checked(&checked).await?;
            let new = Operator { password_hash: password_hash.clone(), ..old.clone() };
            self.commit_change(write, actor, None, old, new).await.map(drop)
        })
        .await
    }

    /// The operator, if that is their password. An unknown name is throttled like any other.
    async fn check_password(
        &self,
        address: Option<IpAddr>,
        username: &str,
        password: String,
    ) -> Result<Option<Operator>> {
        let operator: Option<Operator> = self.platform.db.one(store::select_named(username)).await?;
        let hash = operator.as_ref().map(|operator| operator.password_hash.clone());
        // With the hash in it, a new password starts with a clean record.
        let (target, network) = (format!("{username} {hash:?}"), network(address));
        let allowances = [
            PER_NAME_AND_ADDRESS.of(format!("{target} {network}")),
            PER_NAME.of(target),
            PER_ADDRESS.of(&network),
        ];
        // Counted beforehand, so that guesses made all at once count too.
        self.platform.limits.take(&allowances).await?;
        if !password::matches(password, hash).await? {
            let operator_id = operator.map(|operator| operator.id.get());
            tracing::warn!(
                request_id = jishi_platform::request::id(),
                operator_id,
                "an operator's sign-in failed"
            );
            return Ok(None);
        }
        self.platform.limits.give_back(&allowances).await.map(|()| operator)
    }

    /// Refuses if the password was changed while it was checked.
    async fn lock_as_checked(&self, checked: &Operator) -> Result<(Write, Operator)> {
        let mut write = self.platform.write().await?;
        let operator: Option<Operator> = write.one(store::select(checked.id).for_update()).await?;
        let operator =
            operator.filter(|operator| operator.password_hash == checked.password_hash).ok_or_else(wrong)?;
        match operator.status {
            OperatorStatus::Active => Ok((write, operator)),
            OperatorStatus::Disabled => Err(Error::Forbidden("this operator is disabled".into())),
        }
    }
}

fn as_caller(&Operator { id, role, shop_id, .. }: &Operator, session_id: i64) -> Caller {
    Caller::Operator(jishi_kernel::Operator { id, session_id, role, shop_id })
}
