// The sample applications of the drift benchmark, which are rendered with real libraries.

const operation = (tag, summary, more) => ({
  tags: [tag],
  summary,
  responses: { 200: { description: "Done" } },
  ...more,
});
const query = (...names) => ({ parameters: names.map((name) => ({ name, in: "query", schema: { type: "string" } })) });

export const SPEC = {
  openapi: "3.0.0",
  info: { title: "Depot", version: "1", termsOfService: "/terms", license: { name: "Licence", url: "/licence" } },
  components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } },
  paths: {
    "/parcels": {
      get: operation("parcels", "List parcels", query("limit", "sender")),
      post: operation("parcels", "Add a parcel", query("weight")),
      delete: operation("parcels", "Delete parcels", query("before")),
    },
    "/drivers": { get: operation("drivers", "List drivers", query("limit", "region")) },
    "/routes": { get: operation("routes", "List routes", query("day")) },
  },
};

export const MATERIAL = `
  import { AppBar, Button, Card, CardActions, CardContent, Checkbox, Dialog, DialogActions, DialogContent, DialogTitle,
    FormControlLabel, Link, Stack, Tab, Table, TableBody, TableCell, TableHead, TableRow, Tabs, TextField, Toolbar,
    Typography } from "@mui/material";
  import { createRoot } from "react-dom/client";

  const Buttons = ({ names }) => <Stack direction="row" spacing={1}>
    {names.map((name) => <Button key={name} variant="outlined" size="small">{name}</Button>)}</Stack>;
  const Fields = ({ names, prefix }) => <Stack direction="row" spacing={2} sx={{ my: 2 }}>
    {names.map((name) => <TextField key={name} label={name} size="small"
      name={prefix && prefix + name.toLowerCase().replaceAll(" ", "_")} />)}</Stack>;

  const PAGES = {
    staff: <>
      <Typography variant="h4" component="h1">Employees</Typography>
      <Buttons names={["Hire employee", "Import", "Export", "Print"]} />
      <Fields names={["Search", "Department"]} />
      <Table size="small">
        <TableHead><TableRow>{["", "Name", "Manager", "Status", ""].map((name, at) => <TableCell key={at}>{name}</TableCell>)}</TableRow></TableHead>
        <TableBody>{[["Ann Lee", "Dan Cole"], ["Anna Lee", "Ann Lee"], ["Ben Ode", "Ann Lee"], ["Cy Roth", "Dan Cole"], ["Dan Cole", ""], ["Eva Roth", "Cy Roth"]].map(([name, manager]) =>
          <TableRow key={name}><TableCell><Checkbox /></TableCell><TableCell>{name}</TableCell><TableCell>{manager}</TableCell>
            <TableCell>Active</TableCell><TableCell><Buttons names={["Edit", "Promote", "Delete"]} /></TableCell></TableRow>)}</TableBody>
      </Table></>,
    shop: <>
      <Typography variant="h4" component="h1">Equipment</Typography>
      <Tabs value={0}>{["Catalogue", "Favourites", "Inventory", "Invoices"].map((name) => <Tab key={name} label={name} />)}</Tabs>
      <Stack direction="row" spacing={2} sx={{ my: 2 }}>{["Laptop", "Laptop stand", "Monitor", "Headset"].map((name) =>
        <Card key={name}><CardContent><Typography variant="h6" component="h2">{name}</Typography><Typography>In stock</Typography></CardContent>
          <CardActions><Button>Buy</Button><Button>Reserve</Button></CardActions></Card>)}</Stack>
      <Fields names={["Coupon", "Cost centre"]} prefix="cart_" />
      <Buttons names={["Recalculate", "Empty basket", "Continue"]} /></>,
    account: <form>
      <Typography variant="h4" component="h1">Account</Typography>
      {["Home address", "Work address"].map((title) => <section key={title}>
        <Typography variant="h6" component="h2">{title}</Typography>
        <Fields names={["Street", "City", "Postcode"]} /><Buttons names={["Verify", "Clear"]} /></section>)}
      <section><Typography variant="h6" component="h2">Payroll</Typography>
        <Fields names={["Salary", "Occupation", "Start date"]} prefix="pay_" />
        <FormControlLabel label="Send payslips by email" control={<Checkbox name="payslips" />} />
        <Buttons names={["Deposit", "Grant access", "Lock account", "Upgrade"]} /></section>
      <Button type="submit" variant="contained">Save</Button><Button>Cancel</Button></form>,
    dialog: <Dialog open><DialogTitle>Request vacation</DialogTitle>
      <DialogContent><Fields names={["First day", "Last day"]} /><Fields names={["Supervisor", "Comment"]} /></DialogContent>
      <DialogActions><Button>Cancel</Button><Button>Attach file</Button><Button>Submit request</Button></DialogActions></Dialog>,
  };
  createRoot(document.querySelector("main")).render(<>
    <AppBar position="static"><Toolbar sx={{ gap: 3 }}>
      {["Dashboard", "Reports", "Customers", "Messages", "Settings"].map((name) =>
        <Link key={name} color="inherit" href={"/" + name.toLowerCase()}>{name}</Link>)}
      <Button color="inherit">Log out</Button></Toolbar></AppBar>
    <div style={{ padding: 16 }}>{PAGES[location.search.slice(1)]}</div></>);`;
