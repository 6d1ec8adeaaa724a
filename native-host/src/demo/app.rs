//! Order Desk, the web application that the demo tests. It logs every action, so that the demo can verify a replay.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use minijinja::{Environment, Value, context};
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use url::Url;

pub const EMAIL: &str = "desk@example.com";
pub const PASSWORD: &str = "sandpiper";

const PRODUCTS: [&str; 4] = ["Birch stool", "Oak shelf", "Pine bench", "Walnut table"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Version {
    /// As the flow was recorded
    Original,
    /// New markup, layout and wording
    Redesign,
    /// The original, with one order's buttons gone and another order in its place
    Removed,
    /// The redesign, with a button that looks the same and rejects the order
    Repurposed,
}

/// The application, served on loopback until it is dropped.
pub struct App {
    pub url: Url,
    state: Shared,
    server: JoinHandle<()>,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<AppState>>);

/// The application's state. There is only one user, so there are no sessions.
struct AppState {
    version: Version,
    is_signed_in: bool,
    orders: Vec<Order>,
    /// Shown once, on the next page.
    notice: String,
    events: Vec<String>,
}

struct Order {
    number: usize,
    customer: String,
    goods: String,
    status: &'static str,
}

const FIRST_ORDER: usize = 1041;

impl App {
    /// Starts the server. It uses any free port if `port` is 0 or in use.
    pub async fn start(version: Version, port: u16) -> Result<App, Failure> {
        let unserved = |problem: String| {
            Failure::environment(format!("The demo cannot serve its application: {problem}."))
                .with_remedy("Allow Surefoot to listen on 127.0.0.1.")
        };
        let places = [port, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let listener = TcpListener::bind(&places[..]).await.map_err(|error| unserved(error.to_string()))?;
        let address = listener.local_addr().map_err(|error| unserved(error.to_string()))?;
        let url = Url::parse(&format!("http://{address}")).map_err(|error| unserved(error.to_string()))?;

        let state = Shared(Arc::new(Mutex::new(AppState::new(version))));
        let page = |name| get(async move |State(state): State<Shared>| state.lock().show(name));
        let form = |handle: fn(&mut AppState, Form) -> &'static str| {
            post(async move |State(state): State<Shared>, body: Bytes| {
                Redirect::to(handle(&mut state.lock(), Form(url::form_urlencoded::parse(&body).into_owned().collect())))
            })
        };
        let router = Router::new()
            .route("/", page("sign-in").merge(form(AppState::sign_in)))
            .route("/orders", page("orders"))
            .route("/orders/new", page("new").merge(form(AppState::add_order)))
            .route("/orders/approve", form(|state, form| state.decide(&form, "Approved")))
            .route("/orders/reject", form(|state, form| state.decide(&form, "Rejected")))
            .with_state(state.clone());
        // Serving never ends by itself: axum retries a failed accept.
        let server = tokio::spawn(async { drop(axum::serve(listener, router).await) });
        Ok(App { url, state, server })
    }

    /// Everything that was done to the application, in order.
    pub fn events(&self) -> Vec<String> {
        self.state.lock().events.clone()
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, AppState> {
        lock(&self.0)
    }
}

struct Form(HashMap<String, String>);

impl Form {
    fn field(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }
}

/// Each form's handler returns the page to go to next.
impl AppState {
    fn new(version: Version) -> AppState {
        let pending = [
            ("Harbour Books", "6 × Pine bench"),
            ("Lantern Bakery", "20 × Birch stool"),
            ("Millpond School", "14 × Walnut table"),
            ("Northgate Clinic", "8 × Oak shelf"),
        ];
        let order = |(number, (customer, goods)): (usize, (&str, &str))| Order {
            number,
            customer: customer.to_owned(),
            goods: goods.to_owned(),
            status: "Pending",
        };
        let mut orders: Vec<Order> = (FIRST_ORDER..).zip(pending).map(order).collect();
        if version == Version::Removed {
            let held = orders.remove(1);
            orders.push(Order { status: "On hold", ..held });
        }
        AppState { version, is_signed_in: false, orders, notice: String::new(), events: Vec::new() }
    }

    fn sign_in(&mut self, form: Form) -> &'static str {
        self.is_signed_in = form.field("email") == EMAIL && form.field("password") == PASSWORD;
        if !self.is_signed_in {
            self.notice = "The email or the password is wrong.".to_owned();
            self.events.push("refused a sign-in".to_owned());
            return "/";
        }
        // Reset the orders, so that a flow that was just recorded here can be replayed from the same state.
        self.orders = AppState::new(self.version).orders;
        self.events.push("signed in".to_owned());
        "/orders"
    }

    fn decide(&mut self, form: &Form, status: &'static str) -> &'static str {
        let order = self.orders.iter_mut().find(|order| form.field("order").parse() == Ok(order.number));
        if let Some(order) = order.filter(|_| self.is_signed_in) {
            order.status = status;
            let verb = status.to_lowercase();
            self.notice = format!("Order SO-{} was {verb}.", order.number);
            self.events.push(format!("{verb} SO-{}", order.number));
        }
        "/orders"
    }

    fn add_order(&mut self, form: Form) -> &'static str {
        if self.is_signed_in {
            let (number, customer) = (FIRST_ORDER + self.orders.len(), form.field("customer").to_owned());
            let mut goods = vec![format!("{} × {}", form.field("quantity"), form.field("product"))];
            goods.extend(["express", "assembly"].into_iter().filter(|name| form.field(name) == "on").map(String::from));
            let goods = goods.join(", ");
            self.notice = format!("Order SO-{number} was saved.");
            self.events.push(format!("saved SO-{number} for {customer} ({goods})"));
            self.orders.push(Order { number, customer, goods, status: "Pending" });
        }
        "/orders"
    }

    fn show(&mut self, page: &str) -> Response {
        if page != "sign-in" && !self.is_signed_in {
            return Redirect::to("/").into_response();
        }
        let template = match self.version {
            Version::Original | Version::Removed => include_str!("pages/original.html"),
            Version::Redesign | Version::Repurposed => include_str!("pages/redesign.html"),
        };
        let orders = self.orders.iter().map(|Order { number, customer, goods, status }| {
            context! { number => *number, customer => customer.as_str(), goods => goods.as_str(), status => *status }
        });
        let values = context! {
            page,
            approves => if self.version == Version::Repurposed { "reject" } else { "approve" },
            notice => std::mem::take(&mut self.notice),
            orders => Value::from_iter(orders),
            products => Value::from_iter(PRODUCTS),
        };
        // The `.html` extension of the template's name turns on HTML escaping.
        match Environment::new().render_named_str("page.html", template, values) {
            Ok(html) => Html(html).into_response(),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        }
    }
}
