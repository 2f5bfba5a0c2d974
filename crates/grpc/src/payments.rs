use serde_json::json;
use tonic::{Request, Response, Status};

use super::Api;
use super::call::{self, Call, given, message};
use super::v1::payment_service_server::PaymentService;
use super::v1::{ReportPaymentRequest, ReportPaymentResponse};

#[tonic::async_trait]
impl PaymentService for Api {
    async fn report_payment(
        &self,
        request: Request<ReportPaymentRequest>,
    ) -> Result<Response<ReportPaymentResponse>, Status> {
        self.call(request, |Call { actor, request, .. }| async move {
            self.app.maintenance.require_writable()?;
            let report = call::request(
                json!({"reference": given(request.reference), "amount_cents": request.amount_cents}),
            )?;
            message(
                &self
                    .app
                    .sales
                    .report_payment(&actor.caller, call::id("order_id", request.order_id)?, report)
                    .await?,
            )
        })
        .await
    }
}
