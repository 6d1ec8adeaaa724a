// Cases for accessible names, which a model wrote from Accessible Name and Description Computation 1.2 and HTML-AAM.
//
// A case is a scrap of HTML, the name that the specifications give to its `data-pick`, and any departures from that:
// `surefoot` is the name that Surefoot gives instead, with `because` as the reason, and `chromium` is Chromium's.
// All scraps share one page, so the test replaces each `@` with a prefix that keeps a case's ids and classes its own.

const accname = (anchor) => `https://www.w3.org/TR/accname-1.2/#${anchor}`;
const htmlAam = (anchor) => `https://www.w3.org/TR/html-aam-1.0/#${anchor}`;
const element = (tag) => htmlAam(`${tag}-element-accessible-name-computation`);

const PICTURE = `src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E" width="20" height="20"`;
const shadow = (inside, light = "") => `<span><template shadowrootmode="open">${inside}</template>${light}</span>`;

// These are the reasons that several cases share.
const NO_VALUES = "A field's value is left out on purpose, because typing changes it and it may be secret.";
const NO_CSS = "CSS content is left out on purpose, because it is nearly always an icon font's glyph.";
const ONLY_CONTENT = "Only the content of a label or a referenced element is read, and not its own attributes.";
const NO_INNER_TITLE = "The title attribute is read only on the element that is being named.";
const FEW_ROLES = "This role is not among those that Surefoot names from their content.";

export const CLAUSES = [
  {
    clause: "1, roles that may not be named",
    link: accname("comp_init"),
    cases: {
      "a paragraph has no name, even with aria-label": [
        `<p aria-label="Preface" data-pick>It began in May.</p>`,
        "",
        {
          chromium: "Preface",
          surefoot: "Preface",
          because: "Surefoot does not check whether a role may have a name.",
        },
      ],
    },
  },
  {
    clause: "2A, hidden content",
    link: accname("comp_hidden_not_referenced"),
    cases: {
      "a child that is not displayed is left out": [
        `<button data-pick>Archive <span style="display:none">all </span>mail</button>`,
        "Archive mail",
      ],
      "an invisible child is left out": [
        `<button data-pick>Print <span style="visibility:hidden">every </span>label</button>`,
        "Print label",
      ],
      "a child with aria-hidden is left out": [
        `<button data-pick><span aria-hidden="true">+ </span>New folder</button>`,
        "New folder",
      ],
      "aria-hidden set to false hides nothing": [
        `<button data-pick>Mute <span aria-hidden="false">thread</span></button>`,
        "Mute thread",
      ],
      "transparent and off-screen text counts": [
        `<button data-pick>Pin <span style="opacity:0">this</span> <span style="position:absolute;left:-999px">note</span></button>`,
        "Pin this note",
      ],
      "visible text inside an invisible child counts": [
        `<button data-pick>Show <span style="visibility:hidden">no <b style="visibility:visible">totals</b></span></button>`,
        "Show totals",
        { surefoot: "Show", because: "An invisible element is skipped together with all of its descendants." },
      ],
      "a hidden reference gives all its text, hidden or not": [
        `<button aria-labelledby="@a" data-pick>x</button><p id="@a" hidden>Empty <span hidden>the</span> bin</p>`,
        "Empty the bin",
      ],
      "a visible reference leaves out its hidden text": [
        `<button aria-labelledby="@a" data-pick>x</button><p id="@a">Lock <span hidden>the </span>door</p>`,
        "Lock door",
      ],
      "a hidden reference gives its aria-hidden text too": [
        `<button aria-labelledby="@a" data-pick>x</button><p id="@a" hidden>Call <span aria-hidden="true">back</span></p>`,
        "Call back",
        {
          surefoot: "Call",
          because: "Content with aria-hidden is skipped even when the referenced element is itself hidden.",
        },
      ],
      "a hidden label still names its field": [
        `<label for="@a" hidden>Voucher</label><input id="@a" data-pick>`,
        "Voucher",
        { chromium: "" },
      ],
    },
  },
  {
    clause: "2B, aria-labelledby",
    link: accname("comp_labelledby"),
    cases: {
      "it comes before aria-label, a label and content": [
        `<label for="@b">Label</label><button id="@b" aria-labelledby="@a" aria-label="Stated" data-pick>Content</button><p id="@a">Renew</p>`,
        "Renew",
      ],
      "references are joined by spaces, in the attribute's order": [
        `<span id="@a">address</span><span id="@b">Billing</span><input aria-labelledby="@b @a" data-pick>`,
        "Billing address",
      ],
      "an id that matches nothing is passed over": [
        `<span id="@a">Postcode</span><input aria-labelledby="@gone @a" data-pick>`,
        "Postcode",
      ],
      "with no valid id, the next step applies": [
        `<button aria-labelledby="@gone" aria-label="Rewind" data-pick>x</button>`,
        "Rewind",
      ],
      "with an empty reference, the next step applies": [
        `<span id="@a"></span><button aria-labelledby="@a" data-pick>Shuffle</button>`,
        "Shuffle",
      ],
      "a reference's own aria-labelledby is not followed": [
        `<input aria-labelledby="@a" data-pick><span id="@a" aria-labelledby="@b">Nearer</span><span id="@b">Farther</span>`,
        "Nearer",
      ],
      "an element that refers to itself gives its content": [
        `<button id="@a" aria-labelledby="@a @b" data-pick>Water</button><span id="@b">ferns</span>`,
        "Water ferns",
      ],
      "an element that refers to itself gives its aria-label": [
        `<button id="@a" aria-label="Cancel" aria-labelledby="@a @b" data-pick>x</button><span id="@b">booking</span>`,
        "Cancel booking",
        { surefoot: "x booking", because: ONLY_CONTENT },
      ],
      "a menu button that refers to itself gives its content": [
        `<span id="@a">Sort by</span><button id="@b" aria-haspopup="menu" aria-labelledby="@a @b" data-pick>price</button>`,
        "Sort by price",
        { surefoot: "Sort by", because: "A dropdown's own text is left out on purpose, because it is its value." },
      ],
      "a reference gives its aria-label before its content": [
        `<input aria-labelledby="@a" data-pick><span id="@a" role="img" aria-label="Telephone">T</span>`,
        "Telephone",
        { surefoot: "T", because: ONLY_CONTENT },
      ],
      "a referenced image gives its alt": [
        `<img id="@a" alt="Magnifier" ${PICTURE}><input aria-labelledby="@a" data-pick>`,
        "Magnifier",
        { surefoot: "", because: ONLY_CONTENT },
      ],
      "a child's aria-labelledby is followed": [
        `<a href="#" data-pick><span role="img" aria-labelledby="@a">?</span> centre</a><p id="@a">Help</p>`,
        "Help centre",
        { surefoot: "? centre", because: "aria-labelledby is followed only on the element that is being named." },
      ],
    },
  },
  {
    clause: "2C, embedded controls",
    link: accname("comp_embedded_control"),
    cases: {
      "a text field gives its value and not its aria-label": [
        `<label><input type="checkbox" data-pick> Keep for <input value="30" aria-label="Count"> days</label>`,
        "Keep for 30 days",
        { surefoot: "Keep for days", because: NO_VALUES },
      ],
      "a select gives its chosen option": [
        `<label><input type="checkbox" data-pick> Bill <select><option>weekly<option selected>yearly</select></label>`,
        "Bill yearly",
        { surefoot: "Bill", because: NO_VALUES },
      ],
      "a range input gives its value": [
        `<label><input type="checkbox" data-pick> Dim to <input type="range" value="40"></label>`,
        "Dim to 40",
        { surefoot: "Dim to", because: NO_VALUES },
      ],
      "a slider gives aria-valuetext before aria-valuenow": [
        `<label><input type="checkbox" data-pick> Fan on <span role="slider" aria-valuenow="1" aria-valuetext="low"></span></label>`,
        "Fan on low",
        { surefoot: "Fan on", because: NO_VALUES },
      ],
      "an ARIA textbox gives its value and not its aria-label": [
        `<label><input type="checkbox" data-pick> Sign as <span role="textbox" aria-label="Initials">JB</span></label>`,
        "Sign as JB",
        { surefoot: "Sign as Initials", because: "Only native fields and editors are treated as embedded controls." },
      ],
      "an ARIA listbox gives only its chosen option": [
        `<label><input type="checkbox" data-pick> Ship by <span role="listbox"><span role="option" aria-selected="false">air</span> <span role="option" aria-selected="true">sea</span></span></label>`,
        "Ship by sea",
        { surefoot: "Ship by air sea", because: "An ARIA listbox is read as plain content, with all of its options." },
      ],
      "a referenced field gives its value": [
        `<button aria-labelledby="@a @b" data-pick>x</button><span id="@a">Fly to</span><input id="@b" value="Oslo">`,
        "Fly to Oslo",
        { surefoot: "Fly to", because: NO_VALUES },
      ],
      "a referenced textarea gives its value": [
        `<button aria-labelledby="@a @b" data-pick>x</button><span id="@a">Post</span><textarea id="@b">hello</textarea>`,
        "Post hello",
      ],
      "a referenced editor gives its value": [
        `<button aria-labelledby="@a @b" data-pick>x</button><span id="@a">Tag</span><div id="@b" role="textbox" contenteditable>urgent</div>`,
        "Tag urgent",
      ],
    },
  },
  {
    clause: "2D, aria-label",
    link: accname("comp_label"),
    cases: {
      "it comes before content": [`<button aria-label="Dismiss" data-pick>x</button>`, "Dismiss"],
      "it comes before a label": [`<label>Qty <input aria-label="Quantity" data-pick></label>`, "Quantity"],
      "it is ignored when it is only white space": [`<button aria-label="  " data-pick>Undo</button>`, "Undo"],
      "on a child, it replaces the child's content": [
        `<button data-pick>Rate <span role="img" aria-label="three stars">***</span></button>`,
        "Rate three stars",
      ],
      "on a label, it replaces the label's content": [
        `<label for="@a" aria-label="Date of birth">DOB</label><input id="@a" data-pick>`,
        "Date of birth",
        { surefoot: "DOB", because: ONLY_CONTENT },
      ],
      "on a slot, it is ignored": [
        `<button data-pick>${shadow(`<slot aria-label="Slot"></slot>`, "Reorder")}</button>`,
        "Reorder",
        { surefoot: "Slot", because: "A slot's aria-label is read like that of any other element." },
      ],
    },
  },
  {
    clause: "2E, host language labels",
    link: accname("comp_host_language_label"),
    cases: {
      "a label names the field that it is for": [`<label for="@a">Surname</label><input id="@a" data-pick>`, "Surname"],
      "a label names the field inside it, without the value": [
        `<label>Town <input value="Leeds" data-pick></label>`,
        "Town",
      ],
      "several labels are joined in document order": [
        `<label for="@a">Weight</label><input id="@a" data-pick><label for="@a">in grams</label>`,
        "Weight in grams",
      ],
      "a label names only the first field inside it": [`<label>Period <input> <input data-pick></label>`, ""],
      "a label does not name an ARIA widget": [
        `<label for="@a">Bio</label><div id="@a" role="textbox" tabindex="0" data-pick>Hi</div>`,
        "",
      ],
      "a presentational image gives no alt": [
        `<button data-pick><img role="presentation" alt="Disk" ${PICTURE}> Store</button>`,
        "Store",
        { surefoot: "Disk Store", because: "An image's alt is read whatever its role is." },
      ],
      "an svg is named by its title element": [
        `<svg role="img" width="20" height="20" data-pick><title>Sales trend</title><desc>Rising</desc></svg>`,
        "Sales trend",
      ],
      "an svg child gives its title element": [
        `<button data-pick><svg width="20" height="20"><title>Settings</title></svg></button>`,
        "Settings",
      ],
      "a shape in an svg is named by its title element": [
        `<svg width="20" height="20"><rect role="button" width="20" height="20" data-pick><title>Seat 4</title></rect></svg>`,
        "Seat 4",
        { surefoot: "", because: "A title element is read only as the child of an svg element." },
      ],
    },
  },
  {
    clause: "2F, name from content",
    link: accname("comp_name_from_content"),
    cases: {
      "a heading is named by its content": [`<h2 data-pick>Open orders</h2>`, "Open orders"],
      "a tab is named by its content": [`<div role="tablist"><div role="tab" data-pick>History</div></div>`, "History"],
      "a switch is named by its content": [`<div role="switch" aria-checked="true" data-pick>Wi-Fi</div>`, "Wi-Fi"],
      "a grid cell is named by its content": [
        `<div role="grid"><div role="row"><div role="gridcell" data-pick>Pears</div></div></div>`,
        "Pears",
      ],
      "a row is named by its content": [
        `<div role="grid"><div role="row" data-pick><div role="gridcell">Figs</div></div></div>`,
        "Figs",
        { surefoot: "", because: FEW_ROLES },
      ],
      "a tooltip is named by its content": [
        `<div role="tooltip" data-pick>Copied</div>`,
        "Copied",
        { surefoot: "", because: FEW_ROLES },
      ],
      "a group is not named by its content": [`<div role="group" data-pick>Extras</div>`, ""],
      "an unknown role gives way to the next one": [
        `<div role="knob button" data-pick>Turn</div>`,
        "Turn",
        { surefoot: "", because: "The first word of the role attribute is the role, whether or not ARIA has it." },
      ],
      "a child image gives its alt": [`<a href="#" data-pick><img alt="Acme" ${PICTURE}> home</a>`, "Acme home"],
    },
  },
  {
    clause: "2F, CSS generated content",
    link: accname("comp_name_from_content_pseudo_element"),
    cases: {
      "::before comes first, with no space": [
        `<style>.@a::before { content: "Un" }</style><button class="@a" data-pick>follow</button>`,
        "Unfollow",
        { surefoot: "follow", because: NO_CSS },
      ],
      "::after on a label comes last": [
        `<style>.@a::after { content: " (needed)" }</style><label class="@a" for="@b">Country</label><input id="@b" data-pick>`,
        "Country (needed)",
        { surefoot: "Country", because: NO_CSS },
      ],
      "generated content with an empty alternative gives nothing": [
        `<style>.@a::before { content: ">" / "" }</style><button class="@a" data-pick>Proceed</button>`,
        "Proceed",
      ],
    },
  },
  {
    // The specification leaves this spacing open in a note. These cases expect what the note is considering, which is
    // that the CSS display value decides.
    clause: "2F, spaces between children",
    link: accname("comp_for_each_child_append"),
    cases: {
      "inline children are joined without a space": [`<button data-pick><b>Down</b><i>load</i></button>`, "Download"],
      "block children are set apart": [`<button data-pick><div>Start</div><div>trial</div></button>`, "Start trial"],
      "a div that is displayed inline is not set apart": [
        `<button data-pick>Up<div style="display:inline">grade</div></button>`,
        "Upgrade",
      ],
      "flex items are set apart": [
        `<button style="display:flex" data-pick><span>Check</span><span>stock</span></button>`,
        "Check stock",
      ],
      "a line break is a space": [`<button data-pick>Book<br>table</button>`, "Book table"],
    },
  },
  {
    clause: "2F, shadow roots and slots",
    link: accname("comp_name_from_content_find_child"),
    cases: {
      "a shadow root replaces its host's children": [
        `<button data-pick>${shadow("Publish", "Unslotted")}</button>`,
        "Publish",
      ],
      "a slot gives its assigned nodes": [
        shadow(`<button data-pick>Add <slot>item</slot></button>`, "milk"),
        "Add milk",
      ],
      "a slot with nothing assigned gives its own content": [
        shadow(`<button data-pick><slot>Untitled</slot></button>`),
        "Untitled",
      ],
      "named slots are read in the shadow root's order": [
        shadow(
          `<button data-pick><slot name="verb"></slot> <slot name="noun"></slot></button>`,
          `<b slot="noun">plan</b><b slot="verb">Change</b>`,
        ),
        "Change plan",
      ],
      "aria-labelledby sees only the ids of its own tree": [
        `<p id="@a">Outer</p>${shadow(`<p id="@b">Inner</p><input aria-labelledby="@a @b" data-pick>`)}`,
        "Inner",
      ],
    },
  },
  {
    clause: "2G, text nodes",
    link: accname("comp_text_node"),
    cases: {
      "runs of white space become one space": [`<button data-pick>\n  Log \t\n out </button>`, "Log out"],
      "a comment gives nothing": [`<button data-pick>Re<!-- no -->fresh</button>`, "Refresh"],
      "text-transform does not change the text": [
        `<button style="text-transform:uppercase" data-pick>Join now</button>`,
        "Join now",
        { chromium: "JOIN NOW" },
      ],
      "a no-break space is kept": [
        `<button data-pick>Pay&nbsp;later</button>`,
        "Pay\u00a0later",
        { surefoot: "Pay later", because: "Every kind of Unicode white space becomes a plain space." },
      ],
      "a soft hyphen is kept": [
        `<button data-pick>Sub&shy;scribe</button>`,
        "Sub\u00adscribe",
        { surefoot: "Subscribe", because: "Soft hyphens and zero-width spaces are removed on purpose." },
      ],
    },
  },
  {
    clause: "2H, descendants",
    link: accname("comp_recursive_name_from_content"),
    cases: {
      "a descendant gives its content whatever its role": [
        `<a href="#" data-pick><ul><li><em>Spring</em> <strong>sale</strong></ul></a>`,
        "Spring sale",
      ],
    },
  },
  {
    clause: "2I, tooltips",
    link: accname("comp_tooltip"),
    cases: {
      "title names an element that has nothing else": [`<button title="Zoom in" data-pick></button>`, "Zoom in"],
      "content comes before title": [`<a href="#" title="Our prices" data-pick>Pricing</a>`, "Pricing"],
      "a child image with no alt gives its title": [
        `<a href="#" data-pick><img title="Basket" ${PICTURE}></a>`,
        "Basket",
        { surefoot: "", because: NO_INNER_TITLE },
      ],
      "an empty reference gives its title": [
        `<span id="@a" role="img" title="Calendar"></span><input aria-labelledby="@a" data-pick>`,
        "Calendar",
        { surefoot: "", because: NO_INNER_TITLE },
      ],
    },
  },
  {
    clause: "HTML-AAM 4.1.1, text fields and textarea",
    link: htmlAam("accessible-name-and-description-computation"),
    cases: {
      "a label comes before title and placeholder": [
        `<label>Passcode <input type="password" title="Tip" placeholder="Hint" data-pick></label>`,
        "Passcode",
      ],
      "title comes before placeholder": [
        `<input type="email" title="Work mail" placeholder="Hint" data-pick>`,
        "Work mail",
      ],
      "placeholder comes before aria-placeholder": [
        `<input type="search" placeholder="Find a book" aria-placeholder="Hint" data-pick>`,
        "Find a book",
      ],
      "aria-placeholder is the last resort": [`<input type="tel" aria-placeholder="Mobile" data-pick>`, "Mobile"],
      "a value is not a name": [`<input type="number" value="7" data-pick>`, ""],
      "a textarea in a label leaves out its own text": [
        `<label>Remarks <textarea data-pick>None</textarea></label>`,
        "Remarks",
      ],
      "a textarea is named by its placeholder": [`<textarea placeholder="Reply" data-pick></textarea>`, "Reply"],
    },
  },
  {
    clause: "HTML-AAM 4.1.2 and 4.1.3, input buttons",
    link: htmlAam("accessible-name-and-description-computation"),
    cases: {
      "value comes before title": [`<input type="button" value="Preview" title="Tip" data-pick>`, "Preview"],
      "a label comes before value": [
        `<label for="@a">Send form</label><input id="@a" type="submit" value="OK" data-pick>`,
        "Send form",
      ],
      // The browser chooses the wording of a default. These cases use the English that the specification suggests.
      "a submit button has a default name": [`<input type="submit" data-pick>`, "Submit"],
      "a reset button has a default name": [`<input type="reset" data-pick>`, "Reset"],
      "a plain button with no value uses title": [`<input type="button" title="Expand" data-pick>`, "Expand"],
      "an image button uses alt before title": [
        `<input type="image" alt="Buy" title="Tip" ${PICTURE} data-pick>`,
        "Buy",
      ],
      "an image button with no alt uses title": [`<input type="image" title="Donate" ${PICTURE} data-pick>`, "Donate"],
      "an image button has a default name": [
        `<input type="image" ${PICTURE} data-pick>`,
        "Submit",
        { surefoot: "", because: "Only submit and reset buttons are given a default name." },
      ],
    },
  },
  {
    clause: "HTML-AAM, button",
    link: element("button"),
    cases: {
      "a label comes before content": [
        `<label for="@a">Night mode</label><button id="@a" data-pick>Off</button>`,
        "Night mode",
      ],
      "a label around a button leaves out the button's content": [
        `<label>Alerts <button data-pick>On</button></label>`,
        "Alerts",
        { surefoot: "Alerts On", because: "A label's text includes the button that the label names." },
      ],
      "value is not a name": [`<button value="next" data-pick></button>`, ""],
    },
  },
  {
    clause: "HTML-AAM, fieldset",
    link: element("fieldset"),
    cases: {
      "the first legend comes before title": [
        `<fieldset title="Tip" data-pick><legend>Delivery</legend><legend>Second</legend></fieldset>`,
        "Delivery",
      ],
      "a legend that is not a child does not count": [
        `<fieldset title="Payment" data-pick><div><legend>Nested</legend></div></fieldset>`,
        "Payment",
      ],
    },
  },
  {
    clause: "HTML-AAM, select and other form elements",
    link: htmlAam("other-form-elements-accessible-name-computation"),
    cases: {
      "a select in a label leaves out its options": [
        `<label>Size <select data-pick><option>Small</select></label>`,
        "Size",
      ],
      "a select with no label uses title": [`<select title="Currency" data-pick><option>Euro</select>`, "Currency"],
      "a radio button uses its label and not its value": [
        `<label><input type="radio" value="x" data-pick> Express</label>`,
        "Express",
      ],
      "a checkbox does not use placeholder": [
        `<input type="checkbox" placeholder="Agree" data-pick>`,
        "",
        { surefoot: "Agree", because: "The placeholder attribute is read on every kind of element." },
      ],
      "an output uses its label": [`<label for="@a">Balance</label><output id="@a" data-pick>12</output>`, "Balance"],
    },
  },
  {
    clause: "HTML-AAM, summary",
    link: element("summary"),
    cases: {
      "content comes before title": [
        `<details><summary title="Tip" data-pick>Advanced</summary>More</details>`,
        "Advanced",
      ],
    },
  },
  {
    // Older drafts named a figure by its figcaption. These cases follow the draft in which it takes no part.
    clause: "HTML-AAM, figure",
    link: element("figure"),
    cases: {
      "a figcaption does not name its figure": [`<figure data-pick>1 2 3<figcaption>Counts</figcaption></figure>`, ""],
      "a figure uses title": [`<figure title="Floor plan" data-pick>Rooms</figure>`, "Floor plan"],
    },
  },
  {
    clause: "HTML-AAM, img",
    link: element("img"),
    cases: {
      "alt comes before title": [`<img alt="Harbour" title="Tip" ${PICTURE} data-pick>`, "Harbour"],
      "with no alt, title is used": [`<img title="Meadow" ${PICTURE} data-pick>`, "Meadow"],
      "with an empty alt, title is not used": [
        `<img alt="" title="Border" ${PICTURE} data-pick>`,
        "",
        { surefoot: "Border", because: "An empty alt is treated like a missing one." },
      ],
      "an image alone in a figure uses the figcaption": [
        `<figure><img ${PICTURE} data-pick><figcaption>Old mill</figcaption></figure>`,
        "Old mill",
        { chromium: "", surefoot: "", because: "A figcaption is never read as a name." },
      ],
    },
  },
  {
    clause: "HTML-AAM, table",
    link: element("table"),
    cases: {
      "caption comes before title": [
        `<table title="Tip" data-pick><caption>Timetable</caption><tr><th>Day<tr><td>Monday</table>`,
        "Timetable",
      ],
      "with no caption, title is used": [`<table title="Fares" data-pick><tr><th>Zone<tr><td>One</table>`, "Fares"],
    },
  },
  {
    clause: "HTML-AAM, area",
    link: element("area"),
    cases: {
      // The style gives the area a box, because Surefoot learns only the elements that have one.
      "alt comes before title": [
        `<img alt="Site" usemap="#@a" ${PICTURE}><map name="@a"><area style="display:block;height:20px" href="#" coords="0,0,20,20" alt="North gate" title="Tip" data-pick></map>`,
        "North gate",
      ],
    },
  },
  {
    clause: "HTML-AAM, iframe",
    link: element("iframe"),
    cases: {
      "an iframe uses title": [`<iframe title="Card form" name="card" data-pick></iframe>`, "Card form"],
    },
  },
];
