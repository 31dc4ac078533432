/* Short names for the generated messages, and a way to make one in an expression. */
#pragma once

#include <string.h>

#include "wire/enrolment.pb-c.h"
#include "wire/pool.pb-c.h"
#include "wire/records.pb-c.h"

/* A pointer to a message that lasts to the end of the block: WIRE(probe, .watch = true). */
#define WIRE(name, ...)                                                                            \
    (&(wire_##name){.base = PROTOBUF_C_MESSAGE_INIT(&wire__##name##__descriptor), __VA_ARGS__})

typedef ProtobufCBinaryData byte_span;

/* The first eight bytes of a member's key. Zero is nobody. */
typedef uint64_t member_id;

typedef Wire__Abandon wire_abandon;
typedef Wire__Accrual wire_accrual;
typedef Wire__Admitted wire_admitted;
typedef Wire__Advert wire_advert;
typedef Wire__Advice wire_advice;
typedef Wire__AgentState wire_agent_state;
typedef Wire__AskAdvice wire_ask_advice;
typedef Wire__AskClock wire_ask_clock;
typedef Wire__AskCounters wire_ask_counters;
typedef Wire__AskDeal wire_ask_deal;
typedef Wire__AskLedger wire_ask_ledger;
typedef Wire__AskLogs wire_ask_logs;
typedef Wire__AskNews wire_ask_news;
typedef Wire__AskPool wire_ask_pool;
typedef Wire__AskPower wire_ask_power;
typedef Wire__AskRumours wire_ask_rumours;
typedef Wire__AskTasks wire_ask_tasks;
typedef Wire__AskTurn wire_ask_turn;
typedef Wire__Balance wire_balance;
typedef Wire__Batch wire_batch;
typedef Wire__Cancel wire_cancel;
typedef Wire__Cancelled wire_cancelled;
typedef Wire__Charter wire_charter;
typedef Wire__Clear wire_clear;
typedef Wire__Cleared wire_cleared;
typedef Wire__Clock wire_clock;
typedef Wire__Close wire_close;
typedef Wire__Closure wire_closure;
typedef Wire__Collect wire_collect;
typedef Wire__Commit wire_commit;
typedef Wire__Committed wire_committed;
typedef Wire__Condition wire_condition;
typedef Wire__Copy wire_copy;
typedef Wire__Counters wire_counters;
typedef Wire__Custody wire_custody;
typedef Wire__DealStatus wire_deal_status;
typedef Wire__Door wire_door;
typedef Wire__Envelope wire_envelope;
typedef Wire__Failover wire_failover;
typedef Wire__Gift wire_gift;
typedef Wire__Held wire_held;
typedef Wire__Hello wire_hello;
typedef Wire__Invitation wire_invitation;
typedef Wire__JournalEntry wire_journal_entry;
typedef Wire__LedDeal wire_led_deal;
typedef Wire__LedgerEntry wire_ledger_entry;
typedef Wire__LedgerPage wire_ledger_page;
typedef Wire__LedgerTask wire_ledger_task;
typedef Wire__LedgerTerms wire_ledger_terms;
typedef Wire__Listing wire_listing;
typedef Wire__Lock wire_lock;
typedef Wire__Locked wire_locked;
typedef Wire__MachinePhase wire_machine_phase;
typedef Wire__MachineStatus wire_machine_status;
typedef Wire__Mandate wire_mandate;
typedef Wire__Member wire_member;
typedef Wire__Need wire_need;
typedef Wire__Needs wire_needs;
typedef Wire__NeedsTaken wire_needs_taken;
typedef Wire__News wire_news;
typedef Wire__NodeState wire_node_state;
typedef Wire__Noted wire_noted;
typedef Wire__Offer wire_offer;
typedef Wire__Open wire_open;
typedef Wire__Outcome wire_outcome;
typedef Wire__Pool wire_pool;
typedef Wire__PowerStatus wire_power_status;
typedef Wire__Probe wire_probe;
typedef Wire__Profile wire_profile;
typedef Wire__Progress wire_progress;
typedef Wire__Propose wire_propose;
typedef Wire__Quota wire_quota;
typedef Wire__Reason wire_reason;
typedef Wire__Refusal wire_refusal;
typedef Wire__Reply wire_reply;
typedef Wire__Report wire_report;
typedef Wire__ReportTaken wire_report_taken;
typedef Wire__Reservation wire_reservation;
typedef Wire__Reserve wire_reserve;
typedef Wire__Reserved wire_reserved;
typedef Wire__Resident wire_resident;
typedef Wire__Resource wire_resource;
typedef Wire__Restarted wire_restarted;
typedef Wire__Result wire_result;
typedef Wire__Retire wire_retire;
typedef Wire__Retired wire_retired;
typedef Wire__Role wire_role;
typedef Wire__Rumour wire_rumour;
typedef Wire__Rumours wire_rumours;
typedef Wire__Run wire_run;
typedef Wire__RunEnd wire_run_end;
typedef Wire__RunStep wire_run_step;
typedef Wire__Runs wire_runs;
typedef Wire__Signed wire_signed;
typedef Wire__Snapshot wire_snapshot;
typedef Wire__Spec wire_spec;
typedef Wire__Standing wire_standing;
typedef Wire__Statement wire_statement;
typedef Wire__Stay wire_stay;
typedef Wire__Step wire_step;
typedef Wire__StepStatus wire_step_status;
typedef Wire__Submit wire_submit;
typedef Wire__Submitted wire_submitted;
typedef Wire__Tally wire_tally;
typedef Wire__Tariff wire_tariff;
typedef Wire__TaskStatus wire_task_status;
typedef Wire__Tasks wire_tasks;
typedef Wire__TenantNews wire_tenant_news;
typedef Wire__Touch wire_touch;
typedef Wire__Turn wire_turn;
typedef Wire__Unwant wire_unwant;
typedef Wire__Usage wire_usage;
typedef Wire__Vacancy wire_vacancy;
typedef Wire__WaitingTask wire_waiting_task;
typedef Wire__Want wire_want;
typedef Wire__Wanted wire_wanted;
typedef Wire__Welcome wire_welcome;
typedef Wire__Witness wire_witness;
typedef Wire__Witnessed wire_witnessed;
typedef Wire__Work wire_work;
typedef Wire__WorkFile wire_work_file;

/* It borrows the text, without its NUL. */
static inline byte_span span_of(const char *text)
{
    return (byte_span){strlen(text), (uint8_t *)text};
}
