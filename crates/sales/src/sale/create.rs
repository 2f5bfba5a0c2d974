use jishi_kernel::input::{Field, Problems, Unknown, within};
use jishi_kernel::{Actor, Cents, Id, Permission, Result, SaleId, ShopId, Timestamp, text};
use jishi_platform::audit::Audit;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::outbox::NewEvent;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Sale, SaleView, rules, store};
use crate::{Sales, limits};

#[derive(Debug, Deserialize, ToSchema)]
pub struct NewSale {
    #[serde(default)]
    #[schema(value_type = ShopId, required)]
    shop_id: Field<ShopId>,
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 128, example = "100 元代金券")]
    title: Field<String>,
    #[serde(default)]
    #[schema(value_type = Cents, required)]
    price_cents: Field<Cents>,
    #[serde(default)]
    #[schema(value_type = i64, required, minimum = 1, maximum = 100_000_000, example = 100)]
    stock: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Timestamp, required)]
    starts_at: Field<Timestamp>,
    /// The first moment at which it is too late to order.
    #[serde(default)]
    #[schema(value_type = Timestamp, required)]
    ends_at: Field<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 2_592_000, default = 900)]
    pay_within_seconds: Field<i64>,
    /// After so many cancelled or expired orders, a member cannot order in this sale again.
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 1_000_000, default = 3)]
    max_unpaid_per_member: Field<i64>,
    /// A voucher is valid from its payment, or from this time if that is later.
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>)]
    voucher_valid_from: Field<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 315_360_000, default = 2_592_000)]
    voucher_valid_seconds: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<bool>, default = false)]
    paused: Field<bool>,
    /// Orders pass a gate in Redis and are answered 202, before they are stored.
    #[serde(default)]
    #[schema(value_type = Option<bool>, default = false)]
    queued: Field<bool>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl NewSale {
    fn check(self, id: SaleId, now: Timestamp) -> Result<Sale> {
        let mut problems = Problems::new(&self.unknown);
        let shop_id = problems.required_with("shop_id", self.shop_id, Ok);
        let title = problems.required_with("title", self.title, text::line(rules::TITLE_CHARS));
        let price_cents = problems.required_with("price_cents", self.price_cents, Ok);
        let stock = problems.required_with("stock", self.stock, within(rules::STOCK));
        let starts_at = problems.required_with("starts_at", self.starts_at, Ok);
        let ends_at =
            problems.required_with("ends_at", self.ends_at, |ends_at| rules::end(starts_at, ends_at));
        let pay_within = problems.optional_with(
            "pay_within_seconds",
            self.pay_within_seconds,
            within(rules::PAY_WITHIN_SECONDS),
        );
        let voucher_valid_from =
            problems.optional_with("voucher_valid_from", self.voucher_valid_from, rules::voucher_start);
        let valid_for = problems.optional_with(
            "voucher_valid_seconds",
            self.voucher_valid_seconds,
            within(rules::VOUCHER_VALID_SECONDS),
        );
        let max_unpaid = problems.optional_with(
            "max_unpaid_per_member",
            self.max_unpaid_per_member,
            within(limits::MAX_UNPAID),
        );
        let paused = problems.optional_with("paused", self.paused, Ok);
        let queued = problems.optional_with("queued", self.queued, Ok);
        problems.finish_with(|| {
            Some(Sale {
                id,
                shop_id: shop_id?,
                title: title?,
                price_cents: price_cents?,
                stock: stock?,
                starts_at: starts_at?,
                ends_at: ends_at?,
                pay_within_seconds: pay_within.unwrap_or(rules::DEFAULT_PAY_WITHIN_SECONDS),
                max_unpaid_per_member: max_unpaid.unwrap_or_else(limits::default_max_unpaid),
                voucher_valid_from,
                voucher_valid_seconds: valid_for.unwrap_or(rules::DEFAULT_VOUCHER_VALID_SECONDS),
                paused: paused.unwrap_or(false),
                queued: queued.unwrap_or(false),
                version: 1,
                created_at: now,
                updated_at: now,
            })
        })
    }
}

impl Sales {
    pub async fn create_sale(&self, actor: &Actor, key: &Idempotency, new: NewSale) -> Result<SaleView> {
        actor.caller.require(Permission::ManageSales)?;
        let create = async {
            let sale = new.check(self.platform.ids.next()?, self.platform.clock.now())?;
            retrying(|| self.store_new_sale(actor, key, &sale)).await?;
            Ok(SaleView::new(sale.stock, sale, self.platform.clock.now()))
        };
        key.once(create, |created| self.read_sale_exactly(&actor.caller, created.id())).await
    }

    async fn store_new_sale(&self, actor: &Actor, key: &Idempotency, sale: &Sale) -> Result<()> {
        let mut write = self.platform.write().await?;
        key.record(&mut write, sale.id.get()).await?;
        rules::refuse_if_hidden(&rules::hold_shop(&mut write, sale.shop_id).await?, sale.paused)?;
        store::insert(&mut write, sale).await?;
        let subject = format!("sales/{}", sale.id);
        let data = json!({"sale_id": sale.id, "shop_id": sale.shop_id, "version": sale.version});
        write.emit(
            NewEvent::new("jishi.sale.created", subject.clone(), sale.updated_at, data)
                .invalidating(Invalidation::of(sale)),
        );
        write.audit(Audit { after: json!(sale), ..Audit::new(actor, "sale.created", subject) });
        write.commit().await
    }
}
