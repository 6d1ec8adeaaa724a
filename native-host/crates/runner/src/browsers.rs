//! Starting a browser. This is the one place that chooses a driver.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use surefoot_base::outcome::Failure;
pub use surefoot_bidi::is_firefox;
use surefoot_core::flow::{FormatError, Viewport};
use surefoot_driver::{Browser, CertificateProxy, LaunchOptions};
use surefoot_engine::replay::Plan;
use tokio::sync::Mutex;

/// Beyond this many, a browser that no run uses is closed when another starts.
const MAX_BROWSERS: usize = 3;

pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
    let firefox =
        options.program.as_deref().filter(|it| is_firefox(it)).map(surefoot_bidi::find_browser).transpose()?;
    let start = async |options: &LaunchOptions| match &firefox {
        Some(program) => surefoot_bidi::launch(program.clone(), options).await,
        None => surefoot_cdp::launch(options).await,
    };
    let trusts_more = firefox.is_some() && !options.network.ca_certificates.is_empty();
    if options.network.certificate_files.is_empty() && !trusts_more {
        return start(options).await;
    }
    let (proxy, network) = CertificateProxy::start(&options.network, firefox.is_some()).await?;
    let browser = start(&LaunchOptions { network, ..options.clone() }).await?;
    if firefox.is_some() {
        proxy.check_use_by(&browser).await?;
    }
    Ok(browser.behind(proxy))
}

/// Refuses a flow that needs what its browser cannot do.
pub fn check_limits(options: &LaunchOptions, plan: &Plan, viewport: Option<Viewport>) -> Result<(), Failure> {
    if !options.program.as_deref().is_some_and(is_firefox) {
        return Ok(());
    }
    surefoot_bidi::check_options(options, viewport, &plan.browser_options.granted().collect::<Vec<_>>())?;
    plan.steps().iter().try_for_each(|planned| {
        let checked = surefoot_bidi::check_step(&planned.step.action, plan.address_of(planned).as_deref());
        checked.map_err(|it| Failure { remedy: it.remedy, ..planned.refuse(FormatError::new("action", it.message)) })
    })
}

/// What a browser is called in the name of a run: its name, or that of its file.
pub fn label(program: &Path) -> String {
    program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub async fn launch_if(options: Option<LaunchOptions>) -> Result<Option<Browser>, Failure> {
    OptionFuture::from(options.as_ref().map(launch)).await.transpose()
}

/// The browsers of a suite. Runs with the same options share one, if it allows that. If it crashes, only the runs in progress are lost,
/// and the next run gets a new one.
#[derive(Default)]
pub struct SharedBrowsers(Mutex<Vec<(LaunchOptions, Arc<Browser>)>>);

impl SharedBrowsers {
    pub async fn get(&self, options: &LaunchOptions) -> Result<Arc<Browser>, Failure> {
        let mut all = self.0.lock().await;
        let is_free = |browser: &Arc<Browser>| browser.serves_parallel_runs() || Arc::strong_count(browser) == 1;
        if let Some(at) = all.iter().position(|(own, browser)| own == options && is_free(browser)) {
            if all[at].1.is_alive().await {
                return Ok(Arc::clone(&all[at].1));
            }
            tracing::warn!("the browser had ended, so another is started");
            all.remove(at);
        }
        let idle = all.iter().position(|(_, browser)| Arc::strong_count(browser) == 1);
        if let Some(browser) =
            idle.filter(|_| all.len() >= MAX_BROWSERS).and_then(|at| Arc::into_inner(all.remove(at).1))
        {
            browser.close().await;
        }
        let browser = Arc::new(launch(options).await?);
        all.push((options.clone(), Arc::clone(&browser)));
        Ok(browser)
    }

    /// Starts each program once, with the first options that name it.
    pub async fn start_each_program(&self, all: impl Iterator<Item = &LaunchOptions>) -> Result<(), Failure> {
        let mut started = BTreeSet::new();
        for options in all.filter(|options| started.insert(&options.program)) {
            self.get(options).await?;
        }
        Ok(())
    }

    pub async fn close(self) {
        for browser in self.0.into_inner().into_iter().filter_map(|(_, browser)| Arc::into_inner(browser)) {
            browser.close().await;
        }
    }
}
