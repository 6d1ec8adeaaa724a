//! One browser for many runs. When it crashes, only the runs under way are lost.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::launch::{Browser, LaunchOptions};
use crate::outcome::Failure;

pub struct KeptBrowser {
    options: LaunchOptions,
    current: Mutex<Arc<Browser>>,
}

impl KeptBrowser {
    pub async fn launch(options: LaunchOptions) -> Result<KeptBrowser, Failure> {
        Ok(KeptBrowser { current: Mutex::new(Arc::new(Browser::launch(&options).await?)), options })
    }

    /// If no other will start, this is the dead one, and a run in it says that it was closed.
    pub async fn get(&self) -> Arc<Browser> {
        let mut current = self.current.lock().await;
        if !current.is_alive().await
            && let Ok(new) = Browser::launch(&self.options).await
        {
            *current = Arc::new(new);
        }
        Arc::clone(&current)
    }

    pub async fn close(self) {
        if let Some(browser) = Arc::into_inner(self.current.into_inner()) {
            browser.close().await;
        }
    }
}
