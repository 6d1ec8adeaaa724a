// What hosted models have cost, and what each token has left.

import type { Spend, Spending, Token } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { dollars, Prose } from "../../shared/text";
import type { Query } from "../address";
import { Chart } from "../chart";
import { SpanChoice, totalsPath } from "../filters";
import { Empty, Heading, Section } from "../parts";
import { SELDOM, useServer } from "../polling";
import { API } from "../server";
import { useMe } from "../session";
import type { List } from "../shapes";
import { Table } from "../table";

export function SpendView({ query }: { query: Query }) {
  const me = useMe();
  const [answer] = useServer<Spending>(totalsPath("spend", query), SELDOM);
  return (
    <>
      <Heading title="Spend">
        <SpanChoice view="spend" query={query} />
      </Heading>
      <Awaited answer={answer}>{(spending) => <Costs {...spending} />}</Awaited>
      <Section title="Credit">{me.isAdmin ? <AllTokens /> : <Tokens tokens={[me]} />}</Section>
    </>
  );
}

function Costs({ total, days, byToken, byFlow }: Spending) {
  if (total === 0) {
    return (
      <Empty title={`Nothing spent in the last ${days.length} days`}>
        Only hosted models cost money, when they heal a step or drive the agent. `surefoot models` lists their prices.
      </Empty>
    );
  }
  const summary = `${dollars(total)} in the last ${days.length} days`;
  return (
    <>
      <Section title={summary}>
        <Chart
          summary={`Spend by day: ${summary}`}
          days={days}
          series={[{ key: "cost", label: "Cost" }]}
          format={dollars}
        />
      </Section>
      <div class="halves">
        <Shares of="Token" shares={byToken} />
        <Shares of="Flow" shares={byFlow} />
      </div>
    </>
  );
}

function Shares({ of, shares }: { of: string; shares: Spend[] }) {
  const title = `By ${of.toLowerCase()}`;
  return (
    <Section title={title}>
      <Table
        label={title}
        isNumeric
        rows={shares}
        keyOf={({ name }) => name ?? ""}
        columns={{
          [of]: ({ name }) => name ?? "No named token",
          Runs: ({ runs }) => runs,
          Cost: ({ cost }) => dollars(cost),
        }}
      />
    </Section>
  );
}

function AllTokens() {
  const [answer] = useServer<List<Token>>(`${API}/tokens`, SELDOM);
  return (
    <Awaited answer={answer}>
      {({ items }) =>
        items.length > 0 ? (
          <Tokens tokens={items} />
        ) : (
          <p class="hint">
            <Prose text="To give someone a budget, run `surefoot token add NAME --credit DOLLARS`." />
          </p>
        )
      }
    </Awaited>
  );
}

function Tokens({ tokens }: { tokens: Token[] }) {
  return (
    <Table
      label="Credit"
      isNumeric
      rows={tokens}
      keyOf={({ name }) => name}
      columns={{
        Token: ({ name, isAdmin, tiers }) => (
          <>
            {name}
            <small>
              {isAdmin ? "Admin" : "Member"} · {tiers ? `tiers: ${tiers.join(", ")}` : "all models"}
            </small>
          </>
        ),
        "Spent in all": ({ spent }) => dollars(spent),
        Left: ({ credit }) => (credit === null ? "no limit" : credit > 0 ? dollars(credit) : "used up"),
      }}
    />
  );
}
