//! The attribute that declares a route of `jishi-http`.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, FnArg, ItemFn, ReturnType, Token, parse_macro_input};

/// Turns a handler into a function of the same name that returns its `Route`.
///
/// ```ignore
/// /// Cancel an unpaid order
/// ///
/// /// Its unit goes back on sale.
/// #[route(POST, "/v1/orders/{id}/cancel", refuses(409, "`order_closed`"))]
/// async fn cancel_order(app: State, Signed(actor): Signed, PathId(id): PathId<OrderId>) -> Result<Json<Order>> {
///     Json::new(&app.sales.cancel_order(&actor.caller, id).await?)
/// }
/// ```
///
/// The OpenAPI operation takes its id from the name, its summary and description from the doc comment, its security,
/// parameters and body from the arguments' types, and its replies from the return type. Each option after the path
/// calls the method of `Route` that has its name.
#[proc_macro_attribute]
pub fn route(arguments: TokenStream, handler: TokenStream) -> TokenStream {
    let arguments = parse_macro_input!(arguments with Punctuated<Expr, Token![,]>::parse_terminated);
    let handler = parse_macro_input!(handler as ItemFn);
    expand(&Vec::from_iter(arguments), &handler).unwrap_or_else(|error| error.into_compile_error().into())
}

fn expand(arguments: &[Expr], handler: &ItemFn) -> syn::Result<TokenStream> {
    let name = &handler.sig.ident;
    let [method, path, options @ ..] = arguments else {
        return Err(Error::new_spanned(name, "a route needs a method and a path"));
    };
    let ReturnType::Type(_, output) = &handler.sig.output else {
        return Err(Error::new_spanned(name, "a handler needs a return type"));
    };
    let inputs = handler.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(&input.ty),
        FnArg::Receiver(_) => None,
    });
    let doc_comments = handler.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let doc_lines = doc_comments.filter_map(|comment| Some(&comment.meta.require_name_value().ok()?.value));
    let calls = options.iter().map(|option| match option {
        Expr::Path(flag) => quote!(#flag()),
        call => call.to_token_stream(),
    });
    Ok(TokenStream::from(quote! {
        fn #name() -> crate::route::Route {
            #handler

            let operation = crate::operation::Operation::new(#path, stringify!(#name), &[#(#doc_lines),*])
                #(.input::<#inputs>())*
                .output::<#output>();
            crate::route::Route::new(axum::http::Method::#method, operation, #name) #(.#calls)*
        }
    }))
}
