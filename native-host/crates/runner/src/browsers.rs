//! Starting a browser. This is the one place that chooses a driver.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use surefoot_base::outcome::Failure;
use surefoot_driver::{Browser, CertificateProxy, LaunchOptions};
use tokio::sync::Mutex;

/// Beyond this many, a browser that no run uses is closed when another starts.
const MAX_BROWSERS: usize = 3;

pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
    if options.network.certificate_files.is_empty() {
        return surefoot_cdp::launch(options).await;
    }
    let (proxy, network) = CertificateProxy::start(&options.network).await?;
    Ok(surefoot_cdp::launch(&LaunchOptions { network, ..options.clone() }).await?.behind(proxy))
}

pub async fn launch_if(options: Option<LaunchOptions>) -> Result<Option<Browser>, Failure> {
    OptionFuture::from(options.as_ref().map(launch)).await.transpose()
}

/// The browsers of a suite. Runs with the same options share one. If it crashes, only the runs in progress are lost,
/// and the next run gets a new one.
#[derive(Default)]
pub struct SharedBrowsers(Mutex<Vec<(LaunchOptions, Arc<Browser>)>>);

impl SharedBrowsers {
    pub async fn get(&self, options: &LaunchOptions) -> Result<Arc<Browser>, Failure> {
        let mut all = self.0.lock().await;
        if let Some(at) = all.iter().position(|(own, _)| own == options) {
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

    pub async fn close(self) {
        for browser in self.0.into_inner().into_iter().filter_map(|(_, browser)| Arc::into_inner(browser)) {
            browser.close().await;
        }
    }
}
