use jiff::Timestamp;
use serde_json::json;
use sqlx::{AssertSqlSafe, Row};
use surefoot_base::outcome::{FailureKind, Heal, RunResult, Rung};

use crate::connect::FILE_NAME;
use crate::*;

const FLOW: &str = "/flows/it's; --.flow.json";

/// Builds a run with one step, `s1`, and writes that step's screenshot to disk.
fn run(store: &Store, status: &str) -> RunResult {
    let (id, folder) = store.new_run().unwrap();
    fs::write(folder.join("1.jpg"), "picture").unwrap();
    let step = json!({
        "id": "s1", "number": 1, "title": "Click \"x'); DROP TABLE runs\"", "status": status, "durationMs": 5,
        "warnings": [], "before": { "file": "1.jpg", "width": 800, "height": 600 },
    });
    let run = json!({
        "id": id, "flow": "f", "file": FLOW, "started": Timestamp::now(), "durationMs": 9, "status": status,
        "steps": [step],
    });
    serde_json::from_value(run).unwrap()
}

async fn open(home: &Path) -> Result<Store, Failure> {
    Store::open(home, &Storage::default()).await
}

fn pool(store: &Store) -> &sqlx::SqlitePool {
    let sql::Pool::Sqlite(pool) = &store.db.pool else { panic!("it is not SQLite") };
    pool
}

async fn count(store: &Store, table: &str) -> i64 {
    sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}"))).fetch_one(pool(store)).await.unwrap()
}

#[tokio::test]
async fn the_old_picture_is_the_latest_that_passed_and_still_exists() {
    let home = tempfile::tempdir().unwrap();
    let store = open(home.path()).await.unwrap();
    let runs = ["passed", "passed", "healed", "failed"].map(|status| run(&store, status));
    assert!(runs.is_sorted_by_key(|run| &run.id));
    for run in runs.iter().rev() {
        store.save_run(run).await.unwrap();
    }
    let picture = async |file: &str, step| store.last_passing_shot(Path::new(file), step).await.unwrap();
    assert_eq!(picture(FLOW, "s2").await, None);
    assert_eq!(picture("/flows/other.flow.json", "s1").await, None);
    for run in [&runs[1], &runs[0]] {
        let file = home.path().join("runs").join(&run.id).join("1.jpg");
        assert_eq!(picture(FLOW, "s1").await, Some((file.clone(), run.steps[0].before.clone().unwrap())));
        fs::remove_file(file).unwrap();
    }
    assert_eq!(picture(FLOW, "s1").await, None);
}

#[tokio::test]
async fn looking_up_a_picture_neither_scans_nor_sorts_the_history() {
    let home = tempfile::tempdir().unwrap();
    let store = open(home.path()).await.unwrap();
    let explain = sqlx::query(AssertSqlSafe(format!("EXPLAIN QUERY PLAN {}", runs::PASSING_SHOTS)));
    let plan = explain.bind(FLOW).bind("s1").fetch_all(pool(&store)).await.unwrap();
    let plan: Vec<String> = plan.iter().map(|row| row.get("detail")).collect();
    assert!(plan.len() == 2 && plan.iter().all(|line| line.starts_with("SEARCH")), "{plan:?}");
}

#[tokio::test]
async fn a_run_is_saved_whole_or_not_at_all() {
    let home = tempfile::tempdir().unwrap();
    let store = open(home.path()).await.unwrap();
    let mut broken = run(&store, "passed");
    broken.steps.push(broken.steps[0].clone());
    store.save_run(&broken).await.unwrap_err();
    assert_eq!((count(&store, "runs").await, count(&store, "steps").await), (0, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn many_connections_create_and_write_one_database_at_once() {
    for _ in 0..5 {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().join("home");
        let mut writers = tokio::task::JoinSet::new();
        for _ in 0..8 {
            let home = home.clone();
            writers.spawn(async move {
                let store = open(&home).await.unwrap();
                for _ in 0..5 {
                    store.save_run(&run(&store, "passed")).await.unwrap();
                }
            });
        }
        writers.join_all().await;
        let store = open(&home).await.unwrap();
        assert_eq!((count(&store, "runs").await, count(&store, "steps").await), (40, 40));
        let mode: String = sqlx::query_scalar("PRAGMA journal_mode").fetch_one(pool(&store)).await.unwrap();
        assert_eq!(mode, "wal");
    }
}

#[tokio::test]
async fn a_newer_foreign_or_damaged_database_is_refused_and_left_alone() {
    for (change, problem) in [
        (Some("PRAGMA user_version = 99"), "newer Surefoot"),
        (Some("PRAGMA application_id = 7"), "some other program"),
        (None, "is damaged"),
    ] {
        let home = tempfile::tempdir().unwrap();
        let database = home.path().join(FILE_NAME);
        if let Some(change) = change {
            let store = open(home.path()).await.unwrap();
            sqlx::query(change).execute(pool(&store)).await.unwrap();
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(pool(&store)).await.unwrap();
            pool(&store).close().await;
        } else {
            fs::write(&database, "not a database ".repeat(100)).unwrap();
        }
        let before = fs::read(&database).unwrap();
        let failure = open(home.path()).await.unwrap_err();
        assert!(failure.message.contains(problem) && failure.message.contains(FILE_NAME), "{failure:?}");
        assert_eq!(failure.kind, FailureKind::Environment);
        assert_eq!(fs::read(&database).unwrap(), before);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_what_is_stored() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("home");
    let _open = open(&home).await.unwrap();
    for name in ["", "runs", "surefoot.db", "surefoot.db-wal"] {
        assert_eq!(fs::metadata(home.join(name)).unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[tokio::test]
async fn a_database_of_each_earlier_schema_opens_with_its_runs() {
    for version in 1..schema::MIGRATIONS.len() {
        let home = tempfile::tempdir().unwrap();
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(home.path().join(FILE_NAME));
        let old = sqlx::SqlitePool::connect_with(options.create_if_missing(true)).await.unwrap();
        let made = format!(
            "{} PRAGMA application_id = {}; PRAGMA user_version = {version};
             INSERT INTO runs (id, flow, started_ms, duration_ms, status) VALUES ('r', 'f', 1, 2, 'passed');
             INSERT INTO steps (run_id, number, id, title, status, duration_ms, warnings)
             VALUES ('r', 1, 's1', 'Click', 'passed', 2, '[]')",
            schema::MIGRATIONS[..version].concat(),
            schema::APPLICATION_ID
        );
        sqlx::raw_sql(AssertSqlSafe(made)).execute(&old).await.unwrap();
        old.close().await;

        let store = open(home.path()).await.unwrap();
        assert_eq!(store.run("r").await.unwrap().unwrap().steps[0].title, "Click");
        assert!(store.heals(None).await.unwrap().is_empty());
        sqlx::query("UPDATE runs SET cost = 250000").execute(pool(&store)).await.unwrap();
        store.delete_runs(&["r".to_owned()]).await.unwrap();
        assert_eq!(store.spending(Timestamp::UNIX_EPOCH).await.unwrap().1[0].cost, 0.25);
    }
}

#[tokio::test]
async fn the_last_run_of_a_flow_with_data_is_the_worst_of_its_latest_rows() {
    // Each run is its row, its status, and the second at which it began. It takes one second.
    let check = async |runs: &[(usize, &str, i64)], expected: usize| {
        let home = tempfile::tempdir().unwrap();
        let store = open(home.path()).await.unwrap();
        let runs = runs.iter().map(|(row, status, second)| RunResult {
            flow: format!("f (row {row})"),
            started: Timestamp::from_second(*second).unwrap(),
            duration_ms: 1000,
            ..run(&store, status)
        });
        let runs: Vec<RunResult> = runs.collect();
        for run in &runs {
            store.save_run(run).await.unwrap();
        }
        assert_eq!(store.last_run(Path::new(FLOW)).await.unwrap().unwrap().id, runs[expected].id);
    };
    check(&[(1, "failed", 0), (2, "healed", 1), (3, "passed", 2)], 0).await;
    // The row that failed was taken out of the data.
    check(&[(1, "passed", 0), (2, "failed", 1), (1, "passed", 60)], 2).await;
    // A retry stands for its own row only.
    check(&[(1, "failed", 0), (1, "passed", 1), (2, "passed", 2)], 2).await;
    check(&[(1, "failed", 0), (2, "failed", 0), (1, "passed", 2)], 1).await;
}

#[tokio::test]
async fn a_rejection_that_is_taken_back_is_pending_unless_another_heal_has_its_place() {
    let home = tempfile::tempdir().unwrap();
    let store = open(home.path()).await.unwrap();
    let key = HealKey { file: FLOW.into(), step: "s1".into(), slot: Slot::Target, recorded: target() };
    let heal = Heal { old: target(), new: target(), ..Heal::by(Rung::Fingerprint) };
    let proposal = json!({ "target": target(), "heal": heal, "title": "Click", "run": "r", "number": 1 });
    let proposal = serde_json::from_value(proposal).unwrap();
    let stored = async || {
        store.heals(None).await.unwrap().into_iter().map(|heal| (heal.id, heal.is_rejected)).collect::<Vec<_>>()
    };

    let first = store.remember_heal(&key, &proposal).await.unwrap();
    store.reject_heal(&first).await.unwrap();
    assert!(store.restore_heal(&first).await.unwrap());
    assert_eq!(stored().await, [(first.clone(), false)]);

    store.reject_heal(&first).await.unwrap();
    let second = store.remember_heal(&key, &proposal).await.unwrap();
    assert!(!store.restore_heal(&first).await.unwrap());
    assert_eq!(stored().await, [(second, false)]);
}

fn target() -> surefoot_core::target::Target {
    serde_json::from_value(json!({ "selectors": [{ "css": "#pay" }] })).unwrap()
}
