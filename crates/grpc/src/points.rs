use jishi_kernel::input::within;
use jishi_kernel::{Actor, Error};
use jishi_points::MAX_POINTS;
use serde_json::json;
use tonic::{Request, Response, Status};

use crate::api::Api;
use crate::call::{self, Call, given, message};
use crate::v1::points_service_server::PointsService;
use crate::v1::*;

/// A negative spend would be a gift.
fn positive(amount: i64) -> jishi_kernel::Result<i64> {
    within(1..=MAX_POINTS)(amount).map_err(|invalid| Error::invalid("amount", invalid))
}

impl Api {
    async fn post_points(
        &self,
        actor: &Actor,
        member_id: i64,
        amount: i64,
        reason: String,
        key: String,
    ) -> jishi_kernel::Result<PointsReceipt> {
        self.app.maintenance.require_writable()?;
        let new = call::request(json!({"amount": amount, "reason": given(reason)}))?;
        let receipt =
            self.app.post_points(actor, call::id("member_id", member_id)?, given(key).into(), new).await?;
        Ok(PointsReceipt { queued: receipt.is_provisional, ..message(&receipt)? })
    }
}

#[tonic::async_trait]
impl PointsService for Api {
    async fn earn_points(
        &self,
        request: Request<EarnPointsRequest>,
    ) -> Result<Response<EarnPointsResponse>, Status> {
        self.call(request, |Call { actor, request, .. }| async move {
            let EarnPointsRequest { member_id, amount, reason, idempotency_key } = request;
            let receipt =
                self.post_points(&actor, member_id, positive(amount)?, reason, idempotency_key).await?;
            Ok(EarnPointsResponse { receipt: Some(receipt) })
        })
        .await
    }

    async fn spend_points(
        &self,
        request: Request<SpendPointsRequest>,
    ) -> Result<Response<SpendPointsResponse>, Status> {
        self.call(request, |Call { actor, request, .. }| async move {
            let SpendPointsRequest { member_id, amount, reason, idempotency_key } = request;
            let receipt =
                self.post_points(&actor, member_id, -positive(amount)?, reason, idempotency_key).await?;
            Ok(SpendPointsResponse { receipt: Some(receipt) })
        })
        .await
    }
}
