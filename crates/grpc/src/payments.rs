use serde_json::json;
use tonic::{Request, Response, Status};

use crate::api::Api;
use crate::call::{self, Call, given, message};
use crate::v1::payment_service_server::PaymentService;
use crate::v1::{ReportPaymentRequest, ReportPaymentResponse};

#[tonic::async_trait]
impl PaymentService for Api {
    async fn report_payment(
        &self,
        request: Request<ReportPaymentRequest>,
    ) -> Result<Response<ReportPaymentResponse>, Status> {
        self.call(request, |Call { actor, request, .. }| async move {
            self.app.maintenance.require_writable()?;
            let report = json!({"reference": given(request.reference), "amount_cents": request.amount_cents});
            let report = call::request(report)?;
            let order_id = call::id("order_id", request.order_id)?;
            message(&self.app.sales.report_payment(&actor.caller, order_id, report).await?)
        })
        .await
    }
}
