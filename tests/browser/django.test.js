import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import test from "node:test";
import { serveDjango } from "./support/django.js";
import { record } from "./support/recorder.js";
import { password, project } from "./support/surefoot.js";

const [ADMIN_PASSWORD, NEW_PASSWORD] = ["made-up-admin-pw", "made-up-user-pw"];

async function administer(page) {
  const type = async (selector, text) => {
    await page.click(selector);
    await page.keyboard.type(text);
  };
  const follow = async (locator) => {
    await Promise.all([page.waitForEvent("load"), locator.click()]);
  };
  const search = async (text) => {
    await type("#searchbar", text);
    await follow(page.getByRole("button", { name: "Search" }));
  };
  await type("#id_username", "root");
  await type("#id_password", ADMIN_PASSWORD);
  await follow(page.getByRole("button", { name: "Log in" }));

  await follow(page.locator(".model-user .addlink"));
  await type("#id_username", "robin");
  await type("#id_password1", NEW_PASSWORD);
  await type("#id_password2", NEW_PASSWORD);
  await follow(page.locator("[name=_save]"));

  await follow(page.locator(".breadcrumbs").getByText("Users"));
  await search("robin");
  await follow(page.getByRole("link", { name: "robin" }));
  await type("#id_first_name", "Robin");
  await type("#id_email", "robin@example.com");
  await page.getByText("Staff status").click();
  await follow(page.locator("[name=_save]"));

  await follow(page.locator(".breadcrumbs").getByText("Home"));
  await follow(page.getByRole("link", { name: "Users" }));
  await search("casey");
  await follow(page.getByRole("link", { name: "casey", exact: true }));
  await follow(page.locator("a.deletelink"));
  await follow(page.locator("[type=submit]"));

  await page.locator("tr", { hasText: "casey2" }).getByRole("checkbox").click();
  await page.locator("select[name=action]").press("ArrowDown");
  await follow(page.getByRole("button", { name: "Go" }));
  await follow(page.locator("[type=submit]"));
  await follow(page.getByText("Log out"));
}

function assertAdministered(site, others) {
  const users = site.query("select username, first_name, email, is_staff from auth_user order by id");
  assert.deepEqual(users, [
    ["root", "", "root@example.com", 1],
    ...others.map((name) => [name, "", "", 0]),
    ["robin", "Robin", "robin@example.com", 1],
  ]);
  const [, salt, hash] = site.query("select password from auth_user where username = 'robin'")[0][0].split("$");
  assert.equal(hash, createHash("md5").update(`${salt}${NEW_PASSWORD}`).digest("hex"));
  const deleted = site.query("select object_repr from django_admin_log where action_flag = 3 order by id");
  assert.deepEqual(deleted.flat(), ["casey", "casey2"]);
  assert.deepEqual(site.query("select * from django_session"), []);
}

test("a flow recorded on Django 2.2's admin replays on Django 5.2's", async (t) => {
  const work = project(t);
  const old = await serveDjango(t, work, "2.2", ADMIN_PASSWORD);
  await record(work, `${old.url}/admin/`, administer);
  assertAdministered(old, ["drew"]);
  assert.doesNotMatch(work.read("test.flow.json"), /made-up/);

  const upgraded = await serveDjango(t, work, "5.2", ADMIN_PASSWORD);
  const secrets = { ...password(old, ADMIN_PASSWORD), ...password(old, NEW_PASSWORD, "PASSWORD_2") };
  const replay = await work.surefoot(["run", "test.flow.json", "--base-url", upgraded.url], secrets);
  assert.equal(replay.code, 0, replay.all);
  assertAdministered(upgraded, ["aaron.casey", "drew"]);
});
