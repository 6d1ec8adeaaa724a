// Label changes that a redesign might make on the benchmark's pages. The lists are model-written, and deliberately go
// beyond Surefoot's own vocabulary.

const table = (text) => Object.fromEntries(text.split(/;\s*/).map((pair) => pair.split("=")));

export const WORDS = {
  rewording:
    table(`Save=Save changes; Log in=Log in now; Search=Search here; Delete=Delete this; Add user=Add a new user;
    Add order=Add a new order; Change password=Change your password; View site=View the site; Try it out=Try out;
    Hire employee=Hire an employee; Export=Export list; Print=Print page; Empty basket=Empty your basket;
    Attach file=Attach a file; Submit request=Submit your request; Lock account=Lock this account; Email address=E-mail;
    First name=Your first name; Username=User name; Postcode=Post code; Cost centre=Cost center; Favourites=My favorites;
    Catalogue=Catalog; Terms of service=Service terms; Recalculate=Re-calculate; Start date=Date of start;
    Send payslips by email=Email payslips; Save and continue editing=Save & continue editing; Log out=Logout`),
  synonym:
    table(`Log in=Sign in; Log out=Sign out; Search=Find; Delete=Remove; Edit=Modify; Export=Download; Buy=Purchase;
    Reserve=Book; Verify=Validate; Clear=Reset; Continue=Next; Cancel=Abort; Close=Dismiss; Execute=Run;
    Customers=Clients; Messages=Inbox; Settings=Preferences; Dashboard=Overview; Reports=Analytics; Inventory=Stock;
    Invoices=Bills; Coupon=Voucher; Salary=Wage; Occupation=Profession; Supervisor=Manager; Comment=Remark;
    Postcode=ZIP code; City=Town; Last name=Surname; First name=Given name; Deadline=Due date; Remarks=Notes;
    Customer=Client; Users=People; History=Change log; Home=Start; Hire employee=Recruit employee; Department=Division;
    Add user=Create user; Submit request=Send request; Urgent=Pressing; Authorize=Authenticate`),
  icon: table(`Save=floppy-disk; Search=magnifying-glass; Delete=trash; Edit=pencil; Export=download; Import=upload;
    Print=printer; Settings=gear; Messages=envelope; Home=house; History=clock; Log out=log-out; Close=x-mark;
    Cancel=x-mark; Execute=play; Buy=shopping-cart; Add user=plus; Add order=plus; Attach file=paperclip;
    Continue=arrow-right; Lock account=lock; Favourites=star; Dashboard=gauge; Recalculate=calculator; View site=globe`),
  opposite: table(`Log in=Log out; Log out=Log in; Import=Export; Promote=Demote; Buy=Sell; Deposit=Withdraw;
    Grant access=Revoke access; Lock account=Unlock account; Upgrade=Downgrade; Hire employee=Dismiss employee;
    Attach file=Detach file; Continue=Go back; Delete=Restore; Save=Discard; Authorize=Deauthorize; Reserve=Release;
    Start date=End date; First day=Final day; Submit request=Withdraw request; Empty basket=Fill basket; Execute=Halt;
    Add user=Remove user; Add order=Cancel order; Verify=Invalidate`),
  object:
    table(`Hire employee=Hire contractor; Lock account=Lock screen; Empty basket=Empty archive; Attach file=Attach invoice;
    Submit request=Submit timesheet; Grant access=Grant loan; Inventory=Suppliers; Invoices=Quotes; Salary=Bonus;
    Coupon=Gift message; Supervisor=Deputy; Department=Country; Add user=Add group; Add order=Add refund;
    Customers=Suppliers; Occupation=Nationality; Deadline=Budget; Delete=Delete all; Export=Export and delete;
    Change password=Change language; Reports=Projects`),
};
