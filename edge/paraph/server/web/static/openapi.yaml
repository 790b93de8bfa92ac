openapi: 3.1.0
info:
  title: Paraph enrolment server
  version: "1"
  description: >
    Every call but this description needs a token from `paraph server token add`. Each operation names the roles
    that may call it, and an administrator may call all. A writer's ID is always a parameter, since it may hold a
    slash. A query parameter may be sent as a form field instead. A request may have 128 MiB.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /openapi.yaml:
    get:
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI 3.1}
  /writers:
    get:
      summary: List accounts in order of ID (officer, auditor)
      parameters:
        - {name: search, in: query, description: Part of an ID or of a signer's name, schema: {type: string}}
        - {name: after, in: query, description: The last ID of the page before, schema: {type: string}}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page. An empty one is the end.
          content:
            application/json:
              schema:
                type: object
                properties: {writers: {type: array, items: {$ref: "#/components/schemas/Account"}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      summary: Enrol, add to or replace a signer in one step (officer)
      description: One unusable specimen refuses the whole request, with status 422. To choose, use /drafts.
      requestBody: {$ref: "#/components/requestBodies/Enrolment"}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "201": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /writer:
    parameters: [{$ref: "#/components/parameters/writer"}]
    get:
      summary: One account (officer, auditor)
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      summary: Erase an account or one signer for good, here and on the boxes (officer)
      parameters: [{$ref: "#/components/parameters/signer"}]
      responses:
        "204": {description: Erased}
        default: {$ref: "#/components/responses/Refusal"}
  /writer/suspension:
    parameters:
      - $ref: "#/components/parameters/writer"
      - $ref: "#/components/parameters/signer"
      - {name: reason, in: query, schema: {type: string}}
    put:
      summary: Suspend (officer)
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      summary: Reinstate (officer)
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /writer/groups:
    put:
      summary: Put an account in these groups and no others (officer)
      parameters: [{$ref: "#/components/parameters/writer"}, {$ref: "#/components/parameters/group"}]
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /writer/hold:
    parameters: [{$ref: "#/components/parameters/writer"}]
    put:
      summary: Place a legal hold (auditor)
      parameters: [{name: reason, in: query, required: true, schema: {type: string}}]
      responses:
        "204": {description: Held}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      summary: Release a legal hold (auditor)
      responses:
        "204": {description: Released}
        default: {$ref: "#/components/responses/Refusal"}
  /writer/specimens:
    get:
      summary: An account's specimens and known forgeries (officer, auditor)
      parameters: [{$ref: "#/components/parameters/writer"}]
      responses:
        "200":
          description: In the order of their enrolment
          content:
            application/json:
              schema:
                type: object
                properties: {specimens: {type: array, items: {$ref: "#/components/schemas/Specimen"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /specimens/{specimen}:
    delete:
      summary: Remove one specimen, and make the model again (officer)
      parameters: [{name: specimen, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /drafts:
    get:
      summary: What counters have proposed, the oldest first (officer)
      parameters: [{$ref: "#/components/parameters/limit"}]
      responses:
        "200":
          description: Without their pictures
          content:
            application/json:
              schema:
                type: object
                properties: {drafts: {type: array, items: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      summary: Upload specimens and see what was found, enrolling nothing yet (officer)
      description: A draft that is not approved within a day is deleted.
      requestBody: {$ref: "#/components/requestBodies/Enrolment"}
      responses:
        "201": {$ref: "#/components/responses/Draft"}
        default: {$ref: "#/components/responses/Refusal"}
  /drafts/{draft}:
    parameters: [{$ref: "#/components/parameters/draft"}]
    get:
      summary: An upload or a proposal, with what approving it would give (officer)
      responses:
        "200": {$ref: "#/components/responses/Draft"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      summary: Decline (officer)
      parameters: [{name: note, in: query, schema: {type: string}}]
      responses:
        "204": {description: Declined}
        default: {$ref: "#/components/responses/Refusal"}
  /drafts/{draft}/approval:
    post:
      summary: Approve (officer)
      parameters:
        - $ref: "#/components/parameters/draft"
        - name: keep
          in: query
          description: >
            The places in `found`, from 0, of the specimens to enrol. Default: all. It must be given for a proposal
            that adds a signer to an account, or holds a signature unlike the rest.
          schema: {type: array, items: {type: integer, minimum: 0}}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /approvals:
    post:
      summary: Approve several drafts whole (officer)
      parameters: [{name: draft, in: query, required: true, schema: {type: array, items: {type: string}}}]
      responses:
        "200":
          description: One that is refused does not hold up the rest
          content:
            application/json:
              schema:
                type: object
                properties:
                  approved: {type: array, items: {type: string}}
                  refused: {type: object, description: The reason for each ID, additionalProperties: {type: string}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups:
    get:
      summary: The groups (officer, auditor)
      responses:
        "200":
          description: In order of name
          content:
            application/json:
              schema:
                type: object
                properties:
                  groups:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        risk: {enum: [strict, standard, lenient, null]}
                        writers: {type: integer}
                        boxes: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}
  /boxes:
    get:
      summary: The fleet and its health (officer, auditor)
      responses:
        "200":
          description: In order of name
          content:
            application/json:
              schema:
                type: object
                properties: {boxes: {type: array, items: {$ref: "#/components/schemas/Box"}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      summary: Make a one-time pairing token, good for 24 hours (administrator)
      parameters:
        - $ref: "#/components/parameters/box"
        - $ref: "#/components/parameters/group"
        - {name: again, in: query, description: For a box that is known already, schema: {type: boolean}}
      responses:
        "201":
          description: For `paraph pair`
          content: {application/json: {schema: {type: object, properties: {token: {type: string}}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      summary: Revoke a box (administrator)
      parameters: [{$ref: "#/components/parameters/box"}]
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Refusal"}
  /records:
    get:
      summary: Search the boxes' audit records, the latest to arrive first (auditor)
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page. An empty one is the end.
          content:
            application/json:
              schema:
                type: object
                properties: {records: {type: array, items: {$ref: "#/components/schemas/Record"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /records.csv:
    get:
      summary: Every match, for a spreadsheet (auditor)
      parameters: [{$ref: "#/components/parameters/search"}]
      responses:
        "200": {description: UTF-8, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Refusal"}
  /records/{record}/evidence:
    get:
      summary: One record with its picture and the model that judged it (auditor)
      parameters: [{name: record, in: path, required: true, description: Its ID or hash, schema: {type: string}}]
      responses:
        "200": {description: A ZIP file, content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Refusal"}
  /changes:
    get:
      summary: Who changed what, the latest first (auditor)
      parameters:
        - {name: subject, in: query, description: "A writer, box or user", schema: {type: string}}
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page. An empty one is the end.
          content:
            application/json:
              schema:
                type: object
                properties:
                  changes:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: integer}
                        at: {type: string, format: date-time}
                        actor: {type: string}
                        action: {type: string}
                        subject: {type: string}
                        detail: {type: string}
        default: {$ref: "#/components/responses/Refusal"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    writer: {name: writer, in: query, required: true, schema: {type: string, maxLength: 128}}
    signer: {name: signer, in: query, description: Only this signer. Without it the whole account., schema: {type: string}}
    group: {name: group, in: query, schema: {type: array, items: {type: string}}}
    box: {name: name, in: query, required: true, schema: {type: string, maxLength: 128}}
    draft: {name: draft, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    before:
      name: before
      in: query
      description: The `number` of the last record, or the `id` of the last change, on the page before
      schema: {type: integer, minimum: 1}
    search:
      name: search
      in: query
      style: form
      explode: true
      schema:
        type: object
        properties:
          writer: {type: string}
          box: {type: string}
          decision: {type: string}
          clerk: {type: string}
          reference: {type: string, description: A transaction's reference or a record's ID}
          since: {type: string, format: date}
          until: {type: string, format: date}
          flawed: {const: "true", description: Only where a hash chain does not hold}
  requestBodies:
    Enrolment:
      required: true
      content:
        multipart/form-data:
          schema:
            type: object
            required: [writer]
            properties:
              writer: {type: string, maxLength: 128}
              signer: {type: string, maxLength: 128, description: Where several people sign for the account}
              mode: {enum: [new, add, replace], default: new}
              specimen: {type: array, description: Signatures or sheets of them, items: {type: string, format: binary}}
              forgery: {type: array, description: Known forgeries, items: {type: string, format: binary}}
              method: {enum: [strokes, fuzzy, fcb2]}
              collection: {type: integer, minimum: 1, description: For fcb2}
              group: {type: array, description: Joined besides any that the account is in, items: {type: string}}
              page: {type: integer, minimum: 1}
              zone: {type: string, examples: ["1120,560,430,180"]}
  responses:
    Account:
      description: The account as it now is
      content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}
    Draft:
      description: What was found
      content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
    Refusal:
      description: >
        400 bad input, 401 no valid token, 403 not for this role, 404 not found, 409 exists already or is under a
        legal hold, 413 too large, 422 specimens that cannot be enrolled, 503 the database or keys cannot be used
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
  schemas:
    Warnings:
      type: array
      items: {type: object, properties: {code: {type: string}, message: {type: string}}}
    Account:
      type: object
      properties:
        writer: {type: string}
        suspended: {type: boolean}
        groups: {type: array, items: {type: string}}
        hold: {type: [string, "null"], description: The reason for a legal hold}
        warnings: {$ref: "#/components/schemas/Warnings"}
        signers:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              method: {type: string}
              specimens: {type: integer}
              suspended: {type: boolean}
              enrolled_at: {type: string, format: date-time}
              version: {type: string}
    Specimen:
      type: object
      properties:
        id: {type: string, description: Once enrolled}
        signer: {type: string, description: Once enrolled}
        name: {type: string}
        kind: {enum: [genuine, forged]}
        problem: {type: [string, "null"], description: In a draft}
        png: {type: [string, "null"], contentEncoding: base64, contentMediaType: image/png}
    Draft:
      type: object
      properties:
        id: {type: string}
        writer: {type: string}
        signer: {type: string}
        mode: {enum: [new, add, replace]}
        groups: {type: array, items: {type: string}}
        author: {type: string}
        box: {type: [string, "null"]}
        record: {type: string, description: The verification that an offered specimen came from}
        at: {type: string, format: date-time}
        joins_account: {type: boolean, description: It would add a signer to an account that exists}
        found: {type: array, items: {$ref: "#/components/schemas/Specimen"}}
        warnings: {$ref: "#/components/schemas/Warnings"}
        obstacle: {type: [string, "null"], description: Why it cannot be approved}
    Box:
      type: object
      properties:
        name: {type: string}
        state: {enum: [invited, expired, revoked, quiet, online]}
        groups: {type: array, items: {type: string}}
        seen_at: {type: [string, "null"], format: date-time}
        version: {type: [string, "null"]}
        writers: {type: [integer, "null"]}
        backlog: {type: [integer, "null"]}
        faults: {type: array, items: {type: string}}
        flaws: {type: integer, description: "In its audit trail, and not yet acknowledged"}
    Record:
      type: object
      description: These, and every field of the box's own audit record
      properties:
        number: {type: integer}
        box: {type: string}
        received_at: {type: string, format: date-time}
        flaw: {type: string, description: Empty where the hash chain holds}
        id: {type: string}
        hash: {type: string}
        writer: {type: string}
        decision: {type: string}
