//! `surefoot serve` and `surefoot worker`: start a server or a worker, and shut it down on a signal.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::{Failure, INTERRUPTED};
use surefoot_base::settings::{Settings, parse_label};
use surefoot_fleet::jobs;
use surefoot_fleet::jobs::{DEFAULT_POOL, Node, WorkerOptions, tokens};
use surefoot_fleet::server::Server;

use super::signals::interrupted;

/// How long aborted jobs get to record their result. It is limited because the database may be unreachable.
const TIME_TO_ABORT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on. Any but loopback needs a proxy for HTTPS
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 7411)]
    port: u16,
    /// A name that browsers reach this server by, such as a proxy's
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_host)]
    allow_host: Vec<String>,
    /// The flows that the API and the dashboard can run [default: the `flows` setting]
    #[arg(long, value_name = "FOLDER")]
    flows: Option<PathBuf>,
    /// Leave all jobs to other workers
    #[arg(long, conflicts_with_all = ["concurrency", "pools"])]
    no_worker: bool,
    #[command(flatten)]
    worker: WorkerArgs,
}

#[derive(clap::Args)]
pub struct WorkerArgs {
    /// Take the jobs of this pool, and of no pool that is not named
    #[arg(long = "pool", value_name = "NAME", value_delimiter = ',', value_parser = parse_label, default_value = DEFAULT_POOL)]
    pools: Vec<String>,
    /// How many browser jobs run at once. Desktop jobs run one at a time
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    concurrency: u8,
    /// Take no jobs that act on this machine's desktop
    #[arg(long)]
    no_desktop: bool,
    /// What the history calls this worker [default: the machine's name]
    #[arg(long, value_name = "NAME", value_parser = parse_label)]
    name: Option<String>,
}

pub async fn serve(args: Args) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    if let Some(folder) = &args.flows {
        settings.flows = dunce::canonicalize(folder).ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
            Failure::usage(format!("There is no folder {}.", folder.display())).with_remedy("Check --flows.")
        })?;
    }
    let server = Server::bind(SocketAddr::new(args.bind, args.port), &crate::assets::DASHBOARD).await?;
    let mut duties = WorkerOptions { schedules: true, ..args.worker.duties() };
    if args.no_worker {
        (duties.concurrency, duties.pools) = (0, Vec::new());
    }
    let node = Node::start(settings, duties, log).await?;
    // The dashboard link is printed and may end up in logs, so it carries a token that expires with this process.
    let ((token, source), session) = (tokens::owner_token(&node.settings.home)?, tokens::new_secret()?);
    let working = work(node.clone());
    say!("Dashboard: {}/#token={session}", server.url());
    say!("API:       {}/api/v1, with the token in {source}", server.url());
    say!("Flows:     {}", node.settings.flows.display());
    if !args.bind.is_loopback() {
        warn!("warning: Tokens and screenshots cross the network as plain HTTP. Put an HTTPS proxy in front.");
    }
    let keys = [token.as_str(), &session];
    tokio::select! {
        code = working => Ok(code),
        ended = server.serve(node, &keys, args.allow_host) => ended.map(|()| ExitCode::SUCCESS),
    }
}

pub async fn worker(args: WorkerArgs) -> Result<ExitCode, Failure> {
    Ok(work(Node::start(Settings::load()?, args.duties(), log).await?).await)
}

/// Runs jobs until interrupted. The first signal lets the running jobs finish, and the second aborts them.
fn work(node: Arc<Node>) -> impl Future<Output = ExitCode> {
    let first = interrupted();
    async move {
        let machine = &node.machine;
        if machine.concurrency > 0 {
            let desktop = if machine.has_desktop { ", and 1 on its desktop" } else { "" };
            let (name, pools, most) = (&machine.name, machine.pools.join(", "), machine.concurrency);
            log(&format!("The worker {name} is ready for the pool {pools}: {most} at once{desktop}."));
        }
        let signals = async {
            first.await;
            let second = interrupted();
            log("Stopping once the jobs under way have ended. Interrupt again to break them off.");
            node.drain.request();
            second.await;
            node.abort.request();
            tokio::time::sleep(TIME_TO_ABORT).await;
        };
        tokio::select! {
            () = jobs::work(node.clone()) => ExitCode::SUCCESS,
            () = signals => ExitCode::from(INTERRUPTED),
        }
    }
}

impl WorkerArgs {
    fn duties(self) -> WorkerOptions {
        let WorkerArgs { pools, concurrency, no_desktop, name } = self;
        WorkerOptions {
            name,
            pools,
            concurrency: concurrency.into(),
            takes_desktop_jobs: !no_desktop,
            schedules: false,
        }
    }
}

fn log(line: &str) {
    warn!("{} {}", jiff::Timestamp::now().strftime("%FT%TZ"), line.replace('\n', " "));
}

fn parse_host(text: &str) -> Result<String, String> {
    let url = url::Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") }).ok();
    let host = url.as_ref().and_then(url::Url::host_str).filter(|host| !host.contains('*'));
    host.map(str::to_owned).ok_or_else(|| "give a host name, such as qa.example.com".to_owned())
}
