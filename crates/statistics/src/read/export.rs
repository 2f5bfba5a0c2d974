//! The statistics as rows for a spreadsheet, with money in yuan.

use std::sync::Arc;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Cents, Language, Result, boxed};
use serde::Serialize;
use serde_json::{Value, json};

use super::query::{PeriodQuery, Selection, ShopPeriodQuery};
use crate::Statistics;

/// Its name, and its Chinese heading. A column `…_yuan` holds the field `…_cents`.
type Column = (&'static str, &'static str);

// Programs may read the columns by position, so a new one goes at the end of its file.
const DAY: &[Column] = &[
    ("day", "日期"),
    ("active_members", "日活跃会员"),
    ("monthly_active_members", "当月活跃会员"),
    ("new_members", "新增会员"),
    ("imported_members", "导入会员"),
    ("returned_after_1_day", "次日留存人数"),
    ("returned_after_7_days", "第 7 日留存人数"),
    ("returned_after_30_days", "第 30 日留存人数"),
    ("posts", "发帖数"),
    ("comments", "评论数"),
    ("reviews_decided", "审核数"),
    ("review_wait_seconds", "审核等待合计（秒）"),
    ("longest_review_wait_seconds", "审核最长等待（秒）"),
    ("points_issued", "发放积分"),
    ("points_spent", "消耗积分"),
    ("points_expired", "过期积分"),
    ("points_imported", "导入积分"),
    ("points_outstanding", "积分余额"),
];
const SHOP_DAY: &[Column] = &[("day", "日期"), ("shop_id", "店铺 ID"), ("shop_name", "店铺")];
const SALE: &[Column] =
    &[("sale_id", "活动 ID"), ("title", "活动"), ("shop_id", "店铺 ID"), ("shop_name", "店铺")];
/// Every file has these after its own.
const ORDERS: &[Column] = &[
    ("orders_placed", "下单数"),
    ("orders_paid", "支付单数"),
    ("paid_yuan", "收款（元）"),
    ("orders_redeemed", "核销单数"),
    ("redeemed_yuan", "核销金额（元）"),
    ("orders_refunded", "退款单数"),
    ("refunded_yuan", "退款（元）"),
];

#[derive(Clone, Copy)]
enum Report {
    Days,
    Takings,
    Funnels,
}

/// The rows of one file, which its caller may read.
#[derive(Clone)]
pub struct StatisticsExport {
    statistics: Arc<Statistics>,
    report: Report,
    selection: Selection,
    language: Language,
}

impl Statistics {
    pub fn export_days(self: &Arc<Self>, caller: &Caller, query: PeriodQuery) -> Result<StatisticsExport> {
        Ok(self.export(Report::Days, query.check(caller, self.today())?))
    }

    pub fn export_takings(
        self: &Arc<Self>,
        caller: &Caller,
        query: ShopPeriodQuery,
    ) -> Result<StatisticsExport> {
        Ok(self.export(Report::Takings, query.check(caller, self.today())?))
    }

    pub fn export_funnels(
        self: &Arc<Self>,
        caller: &Caller,
        query: ShopPeriodQuery,
    ) -> Result<StatisticsExport> {
        Ok(self.export(Report::Funnels, query.check(caller, self.today())?))
    }

    fn export(self: &Arc<Self>, report: Report, selection: Selection) -> StatisticsExport {
        StatisticsExport { statistics: self.clone(), report, selection, language: Language::English }
    }
}

#[boxed]
impl StatisticsExport {
    /// The English headings are the columns' names.
    pub fn with_headings_in(self, language: Language) -> Self {
        Self { language, ..self }
    }

    pub fn file_name(&self) -> String {
        let name = match self.report {
            Report::Days => "statistics",
            Report::Takings => "takings",
            Report::Funnels => "funnels",
        };
        format!("{name}-{}-{}.csv", self.selection.first_day, self.selection.last_day)
    }

    pub fn headings(&self) -> Vec<String> {
        self.columns().map(|column| self.heading(column).to_owned()).collect()
    }

    /// Objects with the [`Self::headings`] as their keys.
    pub async fn rows(self, page: PageRequest) -> Result<Page<Value>> {
        let Self { statistics, selection, .. } = &self;
        Ok(match self.report {
            Report::Days => {
                self.rows_of(Page { items: statistics.days(*selection).await?, next_cursor: None })
            }
            Report::Takings => self.rows_of(statistics.takings(*selection, &page).await?),
            Report::Funnels => self.rows_of(statistics.funnels(*selection, &page).await?),
        })
    }

    fn columns(&self) -> impl Iterator<Item = Column> {
        let own = match self.report {
            Report::Days => DAY,
            Report::Takings => SHOP_DAY,
            Report::Funnels => SALE,
        };
        own.iter().chain(ORDERS).copied()
    }

    fn heading(&self, (name, chinese): Column) -> &'static str {
        match self.language {
            Language::English => name,
            Language::Chinese => chinese,
        }
    }

    fn rows_of(&self, page: Page<impl Serialize>) -> Page<Value> {
        let row = |item: Value| {
            Value::from_iter(self.columns().map(|column| (self.heading(column), cell(&item, column.0))))
        };
        Page {
            items: page.items.iter().map(|item| row(json!(item))).collect(),
            next_cursor: page.next_cursor,
        }
    }
}

fn cell(item: &Value, name: &str) -> Value {
    let Some(amount) = name.strip_suffix("_yuan") else { return item[name].clone() };
    let cents = item[format!("{amount}_cents")].as_i64();
    json!(cents.map(|cents| Cents(cents).in_yuan()))
}
