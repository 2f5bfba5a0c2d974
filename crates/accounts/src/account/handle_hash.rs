//! What is kept of an identity after it has left its member: a keyed hash.

use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Reader, Sql, Table, Transaction};
use jishi_platform::secrets;
use sha2::Sha256;

use super::identity::Handle;
use super::store;
use crate::secret;

const KEY_NAME: &str = "handle_hash_key";

#[derive(Table)]
#[table("accounts_banned_phone")]
struct BannedPhoneRow {
    #[column(key)]
    phone_hash: i64,
    created_at: Timestamp,
}

/// A plain hash of a phone could be reversed by trying all phones.
pub struct HandleHasher(Hmac<Sha256>);

#[boxed]
impl HandleHasher {
    pub async fn load(transaction: &mut Transaction, now: Timestamp) -> Result<Self> {
        let key = secrets::read_or_create(transaction, KEY_NAME, secret::generate, now).await?;
        Hmac::new_from_slice(key.as_bytes()).map(Self).map_err(Error::internal)
    }

    pub fn hash(&self, handle: &Handle) -> i64 {
        let mac = self
            .0
            .clone()
            .chain_update(handle.kind.field())
            .chain_update(":")
            .chain_update(&handle.identifier);
        let digest = mac.finalize().into_bytes();
        i64::from_be_bytes(std::array::from_fn(|index| digest[index]))
    }
}

#[boxed]
pub async fn handles_of(transaction: &mut Transaction, id: MemberId) -> Result<Vec<Handle>> {
    let accounts = store::load(&mut Reader::Locking(transaction), &[id]).await?;
    Ok(accounts.iter().flat_map(|account| account.details.handles()).collect())
}

/// For the phone or the WeChat id of a member who is erased while they are banned.
#[boxed]
pub async fn ban_phone(transaction: &mut Transaction, phone_hash: i64, now: Timestamp) -> Result<()> {
    transaction.replace_rows::<BannedPhoneRow>(&[BannedPhoneRow { phone_hash, created_at: now }]).await
}

/// Those of `hashes` that are of a banned phone.
#[boxed]
pub async fn banned_among(transaction: &mut Transaction, hashes: Vec<i64>) -> Result<Vec<i64>> {
    let select = Sql::new("SELECT phone_hash FROM accounts_banned_phone WHERE phone_hash IN");
    transaction.all(select.push_list(hashes)).await
}

#[boxed]
pub async fn lift_bans(transaction: &mut Transaction, phone_hashes: Vec<i64>) -> Result<()> {
    let delete = BannedPhoneRow::delete().and_in(BannedPhoneRow::PHONE_HASH, &phone_hashes);
    transaction.execute(delete).await.map(drop)
}
