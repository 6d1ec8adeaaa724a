/** A Selenium IDE project. Each test is a list of `[command, target, value, more fields]`. */
export function side(url, tests, { suites = { All: Object.keys(tests) }, ...more } = {}) {
  const command = ([command, target = "", value = "", fields = {}]) => ({ command, target, value, ...fields });
  return {
    version: "2.0",
    name: "Project",
    url,
    tests: Object.entries(tests).map(([name, commands]) => ({
      id: `id ${name}`,
      name,
      commands: commands.map(command),
    })),
    suites: Object.entries(suites).map(([name, members]) => ({
      name,
      persistSession: name.startsWith("Shared"),
      tests: members.map((member) => `id ${member}`),
    })),
    plugins: [],
    ...more,
  };
}
