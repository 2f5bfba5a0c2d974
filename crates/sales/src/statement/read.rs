//! Reading a statement: its totals, and its lines.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::civil::Date;
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Cents, Id, OperatorId, OrderId, Result, SaleId, ShopId, Timestamp, boxed};
use jishi_platform::db::{Columns, Sql, Table};
use serde::Serialize;
use utoipa::ToSchema;

use super::line::{self, Line, LineKind};
use super::period::{Period, StatementLineQuery, StatementQuery};
use crate::order::facts::find_orders;
use crate::order::model::{Order, Staff};
use crate::sale::model::SaleShop;
use crate::{Sales, payment};

/// A cursor holds a line's time and kind as one number.
const KINDS_PER_MILLISECOND: i64 = 8;

#[derive(Serialize, ToSchema)]
pub struct Statement {
    pub shop: SaleShop,
    #[schema(value_type = String, format = Date)]
    pub first_day: Date,
    #[schema(value_type = String, format = Date)]
    pub last_day: Date,
    /// The vouchers that were paid for. `amount_cents` is the sum of the payments that were applied.
    pub sold: StatementTotal,
    pub redeemed: StatementTotal,
    /// Those that were not used in time. The refundable ones are also in `refunded`.
    pub lapsed: StatementTotal,
    /// `amount_cents` is the sum of the payments that became owed back by these refunds.
    pub refunded: StatementTotal,
}

#[derive(Clone, Copy, Serialize, ToSchema, Columns)]
pub struct StatementTotal {
    /// How many vouchers.
    #[column(name = "vouchers")]
    pub count: i64,
    /// The money that was paid for them.
    pub amount_cents: Cents,
    /// The points that were paid for them.
    pub points: i64,
    /// A voucher without a face value counts as 0.
    pub face_value_cents: Cents,
}

#[derive(Columns)]
struct TotalOfKind {
    kind: LineKind,
    #[column(flatten)]
    total: StatementTotal,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct StatementLine {
    pub at: Timestamp,
    pub kind: LineKind,
    pub order_id: OrderId,
    pub sale_id: Option<SaleId>,
    pub title: Option<String>,
    pub amount_cents: Cents,
    pub points: i64,
    pub face_value_cents: Cents,
    /// Of the payment that was applied to the order.
    pub payment_reference: Option<String>,
    /// The operator or service who redeemed or refunded the voucher.
    pub staff: Option<Staff>,
}

#[boxed]
impl Sales {
    pub async fn read_statement(
        &self,
        caller: &Caller,
        shop_id: ShopId,
        query: StatementQuery,
    ) -> Result<Statement> {
        let (shop, period) = self.check_statement(caller, shop_id, query).await?;
        let select = Sql::new(
            "SELECT kind, COUNT(*) AS vouchers, CAST(SUM(amount_cents) AS SIGNED) AS amount_cents, \
             CAST(SUM(points) AS SIGNED) AS points, CAST(SUM(face_value_cents) AS SIGNED) AS face_value_cents \
             FROM sales_statement_line",
        );
        let totals: Vec<TotalOfKind> =
            self.platform.db.all(within(select, shop_id, period).push(" GROUP BY kind")).await?;
        let nothing =
            StatementTotal { count: 0, amount_cents: Cents(0), points: 0, face_value_cents: Cents(0) };
        let total = |kind| totals.iter().find(|row| row.kind == kind).map_or(nothing, |row| row.total);
        Ok(Statement {
            shop,
            first_day: period.first_day,
            last_day: period.last_day,
            sold: total(LineKind::Sold),
            redeemed: total(LineKind::Redeemed),
            lapsed: total(LineKind::Lapsed),
            refunded: total(LineKind::Refunded),
        })
    }

    /// The staff of a shop get "not found" for another shop.
    pub(super) async fn check_statement(
        &self,
        caller: &Caller,
        shop_id: ShopId,
        query: StatementQuery,
    ) -> Result<(SaleShop, Period)> {
        let shop = self.read_shop_even_if_hidden(caller, shop_id).await?;
        Ok((SaleShop::of(&shop), query.check(self.platform.clock.now(), &self.time_zone)?))
    }

    /// Lists the oldest first.
    pub async fn list_statement_lines(
        &self,
        caller: &Caller,
        shop_id: ShopId,
        query: StatementLineQuery,
    ) -> Result<Page<StatementLine>> {
        self.read_shop_even_if_hidden(caller, shop_id).await?;
        let (period, kind, page) = query.check(self.platform.clock.now(), &self.time_zone)?;
        self.page_of_lines(shop_id, period, kind, &page).await
    }

    /// Lists the newest first.
    pub async fn list_latest_statement_lines(
        &self,
        caller: &Caller,
        shop_id: ShopId,
        query: StatementLineQuery,
    ) -> Result<Page<StatementLine>> {
        self.read_shop_even_if_hidden(caller, shop_id).await?;
        let (period, kind, page) = query.check(self.platform.clock.now(), &self.time_zone)?;
        let sql = match page.last_ranked()? {
            None => within(Line::select(), shop_id, period),
            Some((rank, order_id)) => {
                let time = Timestamp::from_millis(rank / KINDS_PER_MILLISECOND);
                let end = period.end.min(time + Duration::from_millis(1));
                let rest = within(Line::select(), shop_id, Period { end, ..period });
                line::and_before(rest, time, OrderId::new(order_id), rank % KINDS_PER_MILLISECOND)
            }
        };
        let sql = sql.and_eq_if_some(Line::KIND, kind);
        self.read_lines(sql.push(" ORDER BY created_at DESC, order_id DESC, kind DESC"), &page).await
    }

    pub(super) async fn page_of_lines(
        &self,
        shop_id: ShopId,
        period: Period,
        kind: Option<LineKind>,
        page: &PageRequest,
    ) -> Result<Page<StatementLine>> {
        let sql = match page.last_ranked()? {
            None => within(Line::select(), shop_id, period),
            Some((rank, order_id)) => {
                let time = Timestamp::from_millis(rank / KINDS_PER_MILLISECOND);
                // SQLite seeks by the first bound that it meets, so that must be the later one.
                let rest =
                    within(Line::select(), shop_id, Period { start: period.start.max(time), ..period });
                line::and_after(rest, time, OrderId::new(order_id), rank % KINDS_PER_MILLISECOND)
            }
        };
        let sql = sql.and_eq_if_some(Line::KIND, kind);
        self.read_lines(sql.push(" ORDER BY created_at, order_id, kind"), page).await
    }

    async fn read_lines(&self, sorted: Sql, page: &PageRequest) -> Result<Page<StatementLine>> {
        let db = &self.platform.db;
        let cursor = |line: &Line| {
            (line.created_at.as_millis() * KINDS_PER_MILLISECOND + line.kind as i64, line.order_id.get())
        };
        let Page { items: lines, next_cursor } =
            page.page(db.all(sorted.push(" LIMIT ?").bind(page.rows_to_fetch())).await?, cursor);

        let ids = Vec::from_iter(BTreeSet::from_iter(lines.iter().map(|line| line.order_id)));
        let orders = find_orders(&self.platform, &ids).await?;
        let references = payment::store::applied_references(db, &orders).await?;
        let orders: HashMap<_, _> = orders.into_iter().map(|order| (order.id, order)).collect();
        let staff = self.staff_of(&lines).await?;
        let shown = |(line, staff): (Line, Option<Staff>)| StatementLine {
            at: line.created_at,
            kind: line.kind,
            order_id: line.order_id,
            sale_id: orders.get(&line.order_id).map(|order| order.sale_id),
            title: orders.get(&line.order_id).map(|order| order.title.clone()),
            amount_cents: line.amount_cents,
            points: line.points,
            face_value_cents: line.face_value_cents,
            payment_reference: references.get(&line.order_id).cloned(),
            staff,
        };
        Ok(Page { items: lines.into_iter().zip(staff).map(shown).collect(), next_cursor })
    }

    /// Who redeemed or refunded the order, as `kind` asks. Returns `None` if no staff did that.
    pub(crate) async fn staff_who(&self, kind: LineKind, order: &Order) -> Result<Option<Staff>> {
        let Some(line) = Line::of(order, kind) else { return Ok(None) };
        let stored: Vec<Line> = self.platform.db.all(line::select_by_keys(&[line])).await?;
        Ok(self.staff_of(&stored).await?.pop().flatten())
    }

    /// The staff of each line, in order.
    async fn staff_of(&self, lines: &[Line]) -> Result<Vec<Option<Staff>>> {
        let operator_id = |actor: &str| OperatorId::parse(actor.strip_prefix("operator:")?);
        let ids = BTreeSet::from_iter(lines.iter().filter_map(|line| operator_id(line.staff.as_ref()?)));
        let usernames = match ids.is_empty() {
            true => HashMap::new(),
            false => self.operator_names.find(&Vec::from_iter(ids)).await?,
        };
        let staff = |actor: &String| Staff {
            actor: actor.clone(),
            username: operator_id(actor).and_then(|id| usernames.get(&id).cloned()),
        };
        Ok(lines.iter().map(|line| line.staff.as_ref().map(staff)).collect())
    }
}

fn within(sql: Sql, shop_id: ShopId, period: Period) -> Sql {
    sql.and_eq(Line::SHOP_ID, shop_id).and_compare(Line::CREATED_AT, ">=", period.start).and_compare(
        Line::CREATED_AT,
        "<",
        period.end,
    )
}
